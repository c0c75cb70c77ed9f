// What `go test -bench` prints.

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rlbench::formats {

/// A line such as "BenchmarkSum/100-8  2000  512.3 ns/op".
struct GoResult {
  /// With the suffix that tells the number of threads, if it has one.
  std::string name;
  double iterations = 0;
  double seconds_per_call = 0;
};

[[nodiscard]] std::optional<GoResult> parse_go_result(std::string_view line);

/// Saved output as a file of Google Benchmark's, whose repetitions are Go's -count. Nothing if it
/// holds no result.
[[nodiscard]] std::optional<std::string> go_output_as_json(std::string_view output);

}  // namespace rlbench::formats

#pragma once

// In: what `go test -bench` prints, with or without -v, and with whatever the benchmarks print in
// between. Out: each result, failure and skip under its own name.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/model/samples.hpp"

namespace rlbench::formats {

/// One run of one benchmark. A package that failed as a whole has a run called "*".
struct GoRun {
  std::string package;
  /// The name as Go printed it, which ends in the number of threads unless that is 1.
  std::string name;
  /// That ending, such as "-8". It is known only under -v, since a name may end so of itself.
  std::string threads_suffix;
  double iterations = 0;
  /// Nothing if it was stopped, or reports no time.
  std::optional<double> seconds_per_call;
  std::optional<model::FailureOrSkip> stopped;

  [[nodiscard]] std::string plain_name() const {
    return name.substr(0, name.size() - threads_suffix.size());
  }
};

[[nodiscard]] std::vector<GoRun> read_go_output(std::string_view output);

/// Saved output as a file of Google Benchmark's, whose repetitions are Go's -count. Nothing if it
/// holds no run.
[[nodiscard]] std::optional<std::string> go_output_as_json(std::string_view output);

}  // namespace rlbench::formats

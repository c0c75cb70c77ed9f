#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "lib/json/fields.hpp"
#include "lib/model/results.hpp"

namespace rlbench::formats {

/// Google Benchmark's units of time, and how many of each make a second.
inline constexpr std::array google_units{std::pair{"ns", 1e9}, std::pair{"us", 1e6},
                                         std::pair{"ms", 1e3}, std::pair{"s", 1.0}};

/// One benchmark of a Google Benchmark file. A call is an iteration, and a round a repetition.
struct GoogleResult {
  model::Saved saved;
  double cpu_seconds_per_call = 0;
  bool threaded = false;
};

/// Gathers the entries of a Google Benchmark file, of which one benchmark may have many.
class GoogleRuns {
 public:
  [[nodiscard]] static bool recognises(const json::Value& entry);

  /// Throws an Error that names `file` and the entry's `position`.
  void add(const json::Value& entry, std::size_t position, const std::filesystem::path& file);

  /// The benchmarks, in the file's order.
  [[nodiscard]] std::vector<GoogleResult> results() &&;

 private:
  struct Runs {
    /// The figures of the aggregates, which count when the file has nothing else.
    GoogleResult result;
    /// The time of an iteration, for each repetition.
    std::vector<double> seconds;
    double cpu_seconds = 0;
  };

  std::vector<Runs> runs_;
  std::map<std::string, std::size_t, std::less<>> places_;
};

/// Reads a file that a Google Benchmark program has written.
[[nodiscard]] std::vector<GoogleResult> read_google_results(const std::filesystem::path& file);

}  // namespace rlbench::formats

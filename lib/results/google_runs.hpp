#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "lib/results/entries.hpp"
#include "lib/results/results.hpp"

namespace rlbench::results {

/// Gathers the entries of a Google Benchmark file, of which one benchmark may have many.
class GoogleRuns {
 public:
  [[nodiscard]] static bool recognises(const Value& entry);

  /// Throws an Error that names `file`. `position` counts from 1.
  void add(const Value& entry, std::size_t position, const std::filesystem::path& file);

  /// In the file's order. A call is an iteration, and a round a repetition.
  [[nodiscard]] std::vector<Saved> benchmarks() &&;

 private:
  struct Runs {
    /// Its timing is that of the aggregates, which count when the file has nothing else.
    Saved saved;
    /// Per iteration, for each repetition.
    std::vector<double> seconds;
    double cpu_seconds = 0;
  };

  Runs& runs_of(const std::string& name);

  std::vector<Runs> runs_;
  std::map<std::string, std::size_t, std::less<>> places_;
};

}  // namespace rlbench::results

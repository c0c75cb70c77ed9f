#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/bisect/built_commits.hpp"
#include "lib/bisect/result.hpp"
#include "lib/measure/benchmark.hpp"

namespace rlbench::bisect {

/// Measures commits against each other, within one budget.
class CommitMeasurer {
 public:
  CommitMeasurer(BuiltCommits& commits, suite::RunOptions options,
                 std::optional<double> budget_seconds, bool measures_all,
                 progress::Progress& progress);

  /// Measures benchmarks until each has its verdict on speed, as a comparison does.
  [[nodiscard]] std::vector<model::Row> judge(
      std::span<measure::BenchmarkMeasurement> measurements);

  /// Measures `benchmark` as the search asks, until it has a answer. `whole` is the measurement of
  /// the line's two ends.
  void run_search(Search& search, const suite::BuiltSides& benchmark,
                  const measure::BenchmarkMeasurement& whole, double threshold_pct);

  /// Why measuring stopped. Anything but `finished` means that nothing more will be measured.
  [[nodiscard]] model::StopReason stop_reason() const { return stop_reason_; }

 private:
  /// Builds the span's two commits. Returns false when one of them had to be skipped, or when
  /// the span needs no measuring.
  bool enter(Search& search, Span span, const suite::BuiltSides& benchmark);
  [[nodiscard]] observe::Finding observe_pair(const suite::BuiltSides& sides);
  /// Looks for a commit that has been placed, and that the benchmark cannot tell from this one.
  bool find_alike(Search& search, std::size_t commit, const observe::Finding& against_good,
                  const suite::BuiltSides& benchmark);
  void measure_pair(Search& search, Span span);
  void end_stage();

  BuiltCommits* commits_;
  progress::Progress* progress_;
  suite::RunOptions options_;
  std::optional<double> seconds_left_;
  bool measures_all_;
  model::StopReason stop_reason_ = model::StopReason::finished;
  measure::Machine machine_;
  /// The measurements of the search under way.
  std::map<Span, measure::BenchmarkMeasurement> measurements_;
  /// The span that the progress line is showing.
  std::optional<Span> shown_;
};

}  // namespace rlbench::bisect

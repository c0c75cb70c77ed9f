#pragma once

#include <optional>
#include <set>
#include <string>

#include "lib/measure/pair.hpp"
#include "lib/measure/side_runner.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::measure {

/// One benchmark's way from its first pair to its verdict. Where one side lacks the benchmark or
/// has stopped, the other is measured alone: it must still work, and goes in its result file.
class BenchmarkMeasurement {
 public:
  /// `processes_alone` is how many processes a side gets when it is measured alone.
  BenchmarkMeasurement(suite::BuiltSides built, stats::RuleParameters rule,
                       std::size_t processes_alone = 1);

  /// Measures one more pair, or notes why a side stopped.
  void measure_next_pair(suite::RunOptions options, Machine& machine);

  /// How many more pairs there will be at the least; 0 when the measurement is over.
  [[nodiscard]] std::size_t pairs_left() const;

  /// The mean time that a pair has taken; nothing before the first.
  [[nodiscard]] std::optional<double> seconds_per_pair() const;

  /// Whether the sides' work in a call differs, in a way that cannot be scaled.
  [[nodiscard]] bool work_clashes() const;

  /// Whether the pairs so far put head's loss beyond the threshold.
  [[nodiscard]] bool looks_slower() const;

  [[nodiscard]] const suite::BuiltSides& built() const { return built_; }
  [[nodiscard]] const stats::RuleParameters& rule() const { return rule_; }
  [[nodiscard]] const model::BenchmarkSamples& samples() const { return samples_; }

 private:
  [[nodiscard]] bool takes_part(Side side) const { return built_[side] && !samples_.stopped[side]; }

  void note_stop(const SideStopped& stop);
  void audit(const Sides<std::set<std::string>>& loaded);

  suite::BuiltSides built_;
  stats::RuleParameters rule_;
  std::size_t processes_alone_;
  PairSetup setup_;
  model::BenchmarkSamples samples_;
  bool decided_ = false;
  /// How many pairs were lost to a failure of base, whether the last was one, and its reason.
  std::size_t lost_pairs_ = 0;
  bool just_lost_ = false;
  std::string lost_to_;
  double seconds_ = 0;
};

}  // namespace rlbench::measure

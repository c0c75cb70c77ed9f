#pragma once

#include <optional>
#include <string>

#include "lib/measure/budget.hpp"
#include "lib/measure/pair.hpp"
#include "lib/measure/pass.hpp"
#include "lib/measure/phase.hpp"
#include "lib/observe/finding.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::measure {

/// What a benchmark's next pair may cost.
struct Allowance {
  /// Its share of what the pass takes to start and end.
  double start_seconds = 0;
  /// Its share of a budget. No rounds are added past it, and a long first pair is put off.
  double most_seconds = std::numeric_limits<double>::infinity();
};

/// One benchmark's way from its first pair to its verdict. Where one side lacks the benchmark or
/// has stopped, the other is still measured: it must work, and goes in its result file.
class BenchmarkMeasurement {
 public:
  /// `processes_alone` is how many processes a side gets when it is measured alone.
  BenchmarkMeasurement(suite::BuiltSides built, stats::RuleParameters rule,
                       std::size_t processes_alone = 1, model::MemoryLimit memory = {});

  /// Takes what its observed pair showed. Unless it is reached or `measures_all`, it is then over.
  void take_finding(const observe::Finding& finding, bool measures_all);

  /// Measures one more pair in fresh processes, or notes why a side stopped.
  void measure_next_pair(suite::RunOptions options, Machine& machine,
                         const Allowance& allowance = {});

  /// Measures its pair of pass number `number`, among whose benchmarks it has `position`. Returns
  /// whether that pair has to come from fresh processes after all.
  bool measure_in(Pass& pass, std::size_t position, std::uint64_t number, Machine& machine,
                  const Allowance& allowance);

  /// Notes whether a side has given its digest again.
  void note_repeats(Side side, bool repeats) { samples_.repeats[side] = repeats; }

  [[nodiscard]] Phase phase() const { return phase_; }

  /// Whether passes are to load it. Its file may affect others, though it is not measured itself.
  [[nodiscard]] bool is_loaded_by_passes() const { return is_loaded_by_passes_; }

  /// What it still needs, but for the starts of its passes.
  [[nodiscard]] Need need() const;

  /// The time that its latest pair took; nothing before the first.
  [[nodiscard]] std::optional<double> seconds_per_pair() const { return latest_seconds_; }

  /// Whether the sides' work in a call differs, in a way that cannot be scaled.
  [[nodiscard]] bool work_clashes() const;

  [[nodiscard]] const suite::BuiltSides& built() const { return built_; }
  [[nodiscard]] const stats::RuleParameters& rule() const { return rule_; }
  [[nodiscard]] const model::BenchmarkSamples& samples() const { return samples_; }

 private:
  [[nodiscard]] bool has_both_sides() const { return built_.base && built_.head; }
  [[nodiscard]] bool needs_long_pair() const;
  [[nodiscard]] Effort effort(const Allowance& allowance) const;
  void add_pair(model::PairSamples pair, std::uint64_t seed, const TimeSpent& before,
                Machine& machine);
  void handle_stop(const SideStopped& stop, const suite::RunOptions& options, Machine& machine);
  void note_stop(const SideStopped& stop);

  suite::BuiltSides built_;
  stats::RuleParameters rule_;
  std::size_t processes_alone_;
  model::MemoryLimit memory_;
  Phase phase_ = Phase::in_passes;
  bool is_loaded_by_passes_ = false;
  PairSetup setup_;
  model::BenchmarkSamples samples_;
  /// Pair n has seed n in every run, so that a verdict or a failure can be reproduced.
  std::uint64_t next_seed_ = 1;
  /// How many pairs were lost to a failure of base.
  std::size_t lost_pairs_ = 0;
  /// A warning about a failure, which is given if the next pair works.
  std::optional<std::string> passing_failure_;
  std::optional<double> latest_seconds_;
  /// What its latest pair took to start and to set up.
  double overhead_seconds_ = 0;
};

}  // namespace rlbench::measure

#pragma once

#include <optional>
#include <set>
#include <string>

#include "lib/measure/pair.hpp"
#include "lib/measure/pass.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::measure {

/// One benchmark's way from its first pair to its verdict: through passes for as long as they may
/// clear it, and then in processes of its own. Where one side lacks the benchmark or has stopped,
/// the other is still measured: it must work, and goes in its result file.
class BenchmarkMeasurement {
 public:
  /// `processes_alone` is how many processes a side gets when it is measured alone.
  BenchmarkMeasurement(suite::BuiltSides built, stats::RuleParameters rule,
                       std::size_t processes_alone = 1);

  /// Measures one more pair in processes of its own, or notes why a side stopped.
  void measure_next_pair(suite::RunOptions options, Machine& machine);

  /// Whether its next pair may come from a pass.
  [[nodiscard]] bool in_passes() const;

  /// Takes in its turn of a pass, which took `seconds`. Returns whether it left the processes as
  /// the next benchmark should find them.
  bool add(PassOutcome outcome, double seconds, const model::MemoryLimit& memory);

  /// Makes it a suspect: its verdict will come from processes of its own.
  void leave_passes();

  /// The sides that still take part.
  [[nodiscard]] suite::BuiltSides remaining() const;
  [[nodiscard]] bool takes_part(Side side) const { return built_[side] && !samples_.stopped[side]; }
  [[nodiscard]] PairSetup& setup() { return setup_; }

  /// How many more pairs there will be at the least; 0 when the measurement is over.
  [[nodiscard]] std::size_t pairs_left() const;

  /// The mean time that a pair has taken; nothing before the first.
  [[nodiscard]] std::optional<double> seconds_per_pair() const;

  /// About how long its next turn in a pass will take, or a `later` one.
  [[nodiscard]] double seconds_per_pass(bool later) const;

  /// Whether the sides' work in a call differs, in a way that cannot be scaled.
  [[nodiscard]] bool work_clashes() const;

  /// Whether the pairs so far put head's loss beyond the threshold, by `margin_pct` more.
  [[nodiscard]] bool looks_slower(double margin_pct = 0) const;

  [[nodiscard]] const suite::BuiltSides& built() const { return built_; }
  [[nodiscard]] const stats::RuleParameters& rule() const { return rule_; }
  [[nodiscard]] const model::BenchmarkSamples& samples() const { return samples_; }

 private:
  void add_pair(model::PairSamples pair, double seconds);
  void note_stop(const SideStopped& stop);
  void note_stops_in_pass(const Sides<std::optional<model::FailureOrSkip>>& stopped);
  bool screen_latest_pair(const model::MemoryLimit& memory);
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
  /// What happened in a pass that the report should tell if the benchmark then works alone.
  std::optional<std::string> trouble_in_pass_;
  /// How many of its pairs in passes showed memory that may differ.
  std::size_t pairs_with_other_memory_ = 0;
  /// How many of its long pairs there showed that, or a stall. They stay long until most have not.
  std::size_t unusual_pairs_ = 0;
  bool has_own_processes_ = false;
  double seconds_ = 0;
  /// What its latest turn in a pass took beyond the planned rounds.
  double overhead_seconds_ = 0;
};

}  // namespace rlbench::measure

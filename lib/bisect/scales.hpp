#pragma once

#include <map>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "lib/bisect/account.hpp"
#include "lib/bisect/builds.hpp"
#include "lib/compare/trial.hpp"

namespace rlbench::bisect {

/// Measures commits against each other, within one budget.
class Scales {
 public:
  Scales(Builds& builds, suite::Conditions conditions, std::optional<double> budget_seconds,
         progress::Progress& progress);

  /// Takes the trials to their verdicts on speed, as a comparison does.
  [[nodiscard]] std::vector<compare::Row> judge(std::span<compare::Trial> trials);

  /// Measures `benchmark` as the search asks, until it has a finding. `whole` is the trial of the
  /// line's two ends.
  void pursue(Search& search, const project::Match& benchmark, const compare::Trial& whole,
              double threshold_pct);

  /// Anything but `finished` means that nothing more will be measured.
  [[nodiscard]] compare::Ending ending() const { return ending_; }

 private:
  /// False when one of the two commits had to be skipped.
  bool enter(Search& search, Span span, const project::Match& benchmark);
  void measure_pair(Search& search, Span span);
  void end_stage();

  Builds* builds_;
  progress::Progress* progress_;
  suite::Conditions conditions_;
  std::optional<double> seconds_left_;
  compare::Ending ending_ = compare::Ending::finished;
  std::mt19937_64 random_{std::random_device{}()};
  /// Those of the search under way.
  std::map<Span, compare::Trial> trials_;
  /// The one that the stage of `progress_` is about.
  std::optional<Span> shown_;
};

}  // namespace rlbench::bisect

#pragma once

#include <functional>

#include "lib/stats/rule.hpp"

namespace rlbench::stats {

/// How the decision rule fares: shares of trials, from 0 to 1.
struct VerdictRates {
  double regression = 0;
  double improvement = 0;
  double ok = 0;
  double inconclusive = 0;
  /// It was inconclusive with an estimate past the threshold, which keeps a run from passing.
  double looked_worse = 0;
  /// The interval held the true change.
  double covered = 0;
  double mean_pairs = 0;
};

/// Runs the rule on pairs whose log ratio is the true change plus a draw from `noise`.
[[nodiscard]] VerdictRates simulate(double change_pct, const std::function<double()>& noise,
                                    const RuleParameters& rule, int trials);

}  // namespace rlbench::stats

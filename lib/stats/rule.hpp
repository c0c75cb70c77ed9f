#pragma once

// The decision rule, as pure functions of log(head ops / base ops), one value per pair.

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "lib/model/comparison.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::stats {

/// The numbers of pairs at which a verdict may be given.
inline constexpr std::array<std::size_t, 4> checkpoints{5, 10, 20, 40};

struct RuleParameters {
  double threshold_pct = 5;
  /// How many benchmarks share the allowance for false alarms.
  std::size_t benchmarks = 1;
};

struct Judgement {
  model::Verdict verdict = model::Verdict::inconclusive;
  double change_pct = 0;
  /// The interval that decided; nothing from a single pair.
  std::optional<std::array<double, 2>> interval_pct;
  /// For an inconclusive verdict, about how many pairs in all would decide, if any likely number.
  std::optional<int> pairs_needed;
};

/// Judges one benchmark. Returns nothing while more pairs could still change the answer.
[[nodiscard]] std::optional<Judgement> judge(std::span<const double> log_ratios,
                                             const RuleParameters& rule);

/// What can be said, from one pair or more, when measuring stops without a verdict.
[[nodiscard]] Judgement undecided(std::span<const double> log_ratios, const RuleParameters& rule);

}  // namespace rlbench::stats

#pragma once

// The decision rule, as pure functions of log(head ops / base ops), one value per pair.

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "lib/model/comparison.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::stats {

/// The numbers of pairs at which a change may be claimed. Under a tight threshold they go on
/// doubling.
inline constexpr std::array<std::size_t, 4> checkpoints{5, 10, 20, 40};

/// The fewest pairs that can make a benchmark `ok`, if they come from passes.
inline constexpr std::size_t first_look_in_passes = 3;

struct RuleParameters {
  double threshold_pct = 5;
  /// How many benchmarks share the allowance for false alarms.
  std::size_t benchmarks = 1;
  /// Whether the pairs come from passes. Others are looked at only at the checkpoints.
  bool in_passes = false;
};

/// The last checkpoint: 40 pairs, 80 under a threshold below 3%, and 160 below 1.5%.
[[nodiscard]] std::size_t most_pairs(const RuleParameters& rule);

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

/// The rule, told where the pairs come from.
[[nodiscard]] RuleParameters suited_to(const model::BenchmarkSamples& samples, RuleParameters rule);

/// Judges the pairs in which both sides ran, by the rule that suits them.
[[nodiscard]] std::optional<Judgement> judge(const model::BenchmarkSamples& samples,
                                             const RuleParameters& rule);

/// Whether finely sliced pairs would pass a loss that may be twice as large as they show. A wait
/// that spins on the clock goes on while its side is frozen. Only other pairs can judge it then.
[[nodiscard]] bool may_hide_spinning(const model::BenchmarkSamples& samples,
                                     const RuleParameters& rule);

/// About how many more pairs a verdict will take, were the estimate and the noise to stay as they
/// are. It is at least 1.
[[nodiscard]] std::size_t pairs_to_decide(const model::BenchmarkSamples& samples,
                                          const RuleParameters& rule);

/// What can be said, from one pair or more, when measuring stops without a verdict.
[[nodiscard]] Judgement undecided(std::span<const double> log_ratios, const RuleParameters& rule);

}  // namespace rlbench::stats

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

/// Pairs from passes are looked at after each pass from this one on.
inline constexpr std::size_t first_look_in_passes = 3;

struct RuleParameters {
  double threshold_pct = 5;
  /// How many benchmarks share the allowance for false alarms.
  std::size_t benchmarks = 1;
  /// Passes have had their chance to clear the benchmark, which spent half of the allowance.
  bool after_passes = false;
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

/// The verdict `ok`, if pairs from passes suffice for it. They can give no other.
[[nodiscard]] std::optional<Judgement> clear(std::span<const double> log_ratios,
                                             const RuleParameters& rule);

/// How many more passes would clear a benchmark, were its pairs to stay as they are.
[[nodiscard]] std::size_t passes_to_clear(std::span<const double> log_ratios,
                                          const RuleParameters& rule);

/// Whether pairs from passes point to a change, or are too noisy for more of them to help.
[[nodiscard]] bool needs_own_processes(std::span<const double> log_ratios,
                                       const RuleParameters& rule);

/// Judges or clears a benchmark, according to where its pairs come from.
[[nodiscard]] std::optional<Judgement> judge(const model::BenchmarkSamples& samples,
                                             RuleParameters rule);

/// What can be said, from one pair or more, when measuring stops without a verdict.
[[nodiscard]] Judgement undecided(std::span<const double> log_ratios, const RuleParameters& rule);

}  // namespace rlbench::stats

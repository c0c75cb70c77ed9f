#pragma once

// Whether a comparison passes the gate.

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::model {

/// The choices of --fail-on, as they are typed and as comparison.json keeps them.
inline constexpr std::array fail_on_fields{std::pair{"regression", &FailOn::regression},
                                           std::pair{"inconclusive", &FailOn::inconclusive},
                                           std::pair{"incomparable", &FailOn::incomparable},
                                           std::pair{"removed", &FailOn::removed},
                                           std::pair{"changed", &FailOn::changed},
                                           std::pair{"never", &FailOn::never}};

/// The choices that `names` make. A name that is no choice is passed over.
[[nodiscard]] FailOn fail_on_from(std::span<const std::string> names);
[[nodiscard]] std::vector<std::string> names_of(const FailOn& fail_on);

/// A verdict's name in reports and in comparison.json.
[[nodiscard]] std::string_view name_of(Verdict verdict);

[[nodiscard]] bool memory_regressed(const Row& row);

/// Whether the row regressed in speed or in memory, accepted or not.
[[nodiscard]] bool regressed(const Row& row);

[[nodiscard]] inline bool changed_results(const Row& row) {
  return row.results_changed.value_or(false);
}

/// Whether neither side can run the benchmark here.
[[nodiscard]] inline bool skipped_by_both(const Row& row) {
  return row.verdict == Verdict::incomparable && !row.ops.base && !row.ops.head;
}

/// Whether this row alone makes the comparison exit with 1.
[[nodiscard]] bool fails_gate(const Row& row, const FailOn& fail_on);

/// Whether no row fails the gate.
[[nodiscard]] bool passed(const Comparison& comparison);

/// Whether base has the benchmark and head too, yet nothing is known of head's speed against it.
[[nodiscard]] bool left_undecided(const Row& row);

/// Why this row alone keeps a comparison from passing, unless it is waived. It completes a sentence
/// that starts with the benchmark's name.
[[nodiscard]] std::optional<std::string_view> why_unjudged(const Row& row);

/// Whether this row alone makes the comparison exit with 2, if none fails the gate.
[[nodiscard]] bool stops_run(const Row& row, const FailOn& fail_on);

/// Why a comparison in which no row fails the gate is still no pass, or nothing if it is one.
[[nodiscard]] std::optional<std::string> why_unjudged(const Comparison& comparison);

/// Whether the comparison ran to its end, was judged and passed.
[[nodiscard]] bool succeeded(const Comparison& comparison);

}  // namespace rlbench::model

#pragma once

// Whether a comparison passes the gate.

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::model {

/// The choices of --fail-on, as they are typed and as comparison.json keeps them.
inline constexpr std::array fail_on_fields{
    std::pair{"regression", &FailOn::regression}, std::pair{"inconclusive", &FailOn::inconclusive},
    std::pair{"removed", &FailOn::removed}, std::pair{"never", &FailOn::never}};

/// The choices that `names` make. A name that is no choice is passed over.
[[nodiscard]] FailOn fail_on_from(std::span<const std::string> names);
[[nodiscard]] std::vector<std::string> names_of(const FailOn& fail_on);

/// A verdict's name in reports and in comparison.json.
[[nodiscard]] std::string_view name_of(Verdict verdict);

[[nodiscard]] bool memory_regressed(const Row& row);

/// Whether the row regressed in speed or in memory, accepted or not.
[[nodiscard]] bool regressed(const Row& row);

/// Whether this row alone makes the comparison exit with 1.
[[nodiscard]] bool fails_gate(const Row& row, const FailOn& fail_on);

/// Whether no row fails the gate.
[[nodiscard]] bool passed(const Comparison& comparison);

/// Whether no benchmark was compared, nor shown to run on head where base could not offer it. This
/// is never true of a shard that leaves benchmarks to others.
[[nodiscard]] bool judged_nothing(const Comparison& comparison);

/// Whether the comparison ran to its end, judged something and passed.
[[nodiscard]] bool succeeded(const Comparison& comparison);

}  // namespace rlbench::model

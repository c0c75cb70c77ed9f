#pragma once

#include <string_view>

#include "lib/compare/comparison.hpp"

namespace rlbench::compare {

/// As written in reports and in comparison.json.
[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] std::string_view name_of(Side side);

[[nodiscard]] bool memory_regressed(const Row& row);

/// In speed or in memory, accepted or not.
[[nodiscard]] bool regressed(const Row& row);

/// Whether this row alone makes the comparison exit with 1.
[[nodiscard]] bool fails_gate(const Row& row, const FailOn& fail_on);

/// No row fails the gate.
[[nodiscard]] bool passed(const Comparison& comparison);

/// No benchmark was compared, nor shown to run on head where base could not offer it. Never
/// true of a shard that leaves benchmarks to others.
[[nodiscard]] bool judged_nothing(const Comparison& comparison);

/// It ran to its end, judged something and passed.
[[nodiscard]] bool succeeded(const Comparison& comparison);

}  // namespace rlbench::compare

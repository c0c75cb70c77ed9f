#pragma once

#include <string_view>

#include "lib/compare/comparison.hpp"

namespace rlbench::compare {

/// As written in reports and in comparison.json.
[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] std::string_view name_of(Side side);

/// Whether this row alone makes the comparison exit with 1.
[[nodiscard]] bool fails_gate(const Row& row, const FailOn& fail_on);

[[nodiscard]] bool passed(const Comparison& comparison);

}  // namespace rlbench::compare

#pragma once

// What every report says, whatever its format. The text holds users' words unescaped.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/compare/comparison.hpp"

namespace rlbench::report {

enum class Tone : std::uint8_t { plain, good, doubtful, bad };

struct Statement {
  std::string text;
  Tone tone = Tone::plain;
};

/// "Failed".
[[nodiscard]] Statement outcome_of(const compare::Comparison& comparison);

/// "1 regression, 6 ok".
[[nodiscard]] std::string counts(const compare::Comparison& comparison);

/// "Failed: 1 regression, 6 ok".
[[nodiscard]] Statement headline(const compare::Comparison& comparison);

/// "threshold from 5% to 10%".
[[nodiscard]] std::string loosening_text(const compare::Loosening& loosening);

/// The verdict on speed, with what qualifies it: "regression (accepted)", "ok, leak".
[[nodiscard]] Statement verdict_of(const compare::Row& row);

/// The side's label, with its short hash unless that is the label.
[[nodiscard]] std::string side_text(const compare::Comparison& comparison, compare::Side side);

/// One sentence on how to read the change, and the limits that it is held to.
[[nodiscard]] std::string legend(const compare::Comparison& comparison);

inline constexpr std::array<std::string_view, 6> figure_titles{"base",     "head",  "change",
                                                               "interval", "pairs", "memory"};

/// In the order of figure_titles. One that does not apply is empty.
[[nodiscard]] std::array<std::string, figure_titles.size()> figures_of(const compare::Row& row);

/// What the row's figures and verdict leave unsaid.
[[nodiscard]] std::vector<std::string> notes_on(const compare::Row& row,
                                                const compare::Comparison& comparison);

/// Sentences on the whole comparison, its warnings included.
[[nodiscard]] std::vector<std::string> notes_on(const compare::Comparison& comparison);

}  // namespace rlbench::report

#pragma once

// What every report says, whatever its format. The text holds users' words unescaped.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::report {

enum class Severity : std::uint8_t { plain, good, doubtful, bad };

struct StyledText {
  std::string text;
  Severity severity = Severity::plain;
};

/// The comparison's outcome in a word or two: "Failed".
[[nodiscard]] StyledText outcome_of(const model::Comparison& comparison);

/// The count of each verdict: "1 regression, 6 ok".
[[nodiscard]] std::string counts(const model::Comparison& comparison);

/// The outcome and the counts: "Failed: 1 regression, 6 ok".
[[nodiscard]] StyledText headline(const model::Comparison& comparison);

/// A loosened limit: "threshold from 5% to 10%".
[[nodiscard]] std::string loosening_text(const model::Loosening& loosening);

/// The verdict on speed, with what qualifies it: "regression (accepted)", "ok, leak".
[[nodiscard]] StyledText verdict_of(const model::Row& row);

/// The side's label, with its short hash unless that is the label.
[[nodiscard]] std::string side_text(const model::Comparison& comparison, Side side);

/// One sentence on how to read the change, and the limits that it is held to.
[[nodiscard]] std::string legend(const model::Comparison& comparison);

inline constexpr std::array<std::string_view, 6> figure_titles{"base",     "head",  "change",
                                                               "interval", "pairs", "memory"};

/// The row's figures, in the order of figure_titles. One that does not apply is empty.
[[nodiscard]] std::array<std::string, figure_titles.size()> figures_of(const model::Row& row);

/// Head's items per second, in `unit` or else the row's own; empty if the benchmark counts none.
[[nodiscard]] std::string throughput_of(const model::Row& row,
                                        const std::optional<std::string>& unit = {});

/// What the row's figures and verdict leave unsaid.
[[nodiscard]] std::vector<std::string> notes_on(const model::Row& row,
                                                const model::Comparison& comparison);

/// Sentences on the whole comparison, its warnings included.
[[nodiscard]] std::vector<std::string> notes_on(const model::Comparison& comparison);

}  // namespace rlbench::report

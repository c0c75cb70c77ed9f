#pragma once

#include <optional>
#include <span>
#include <string>

#include "lib/compare/comparison.hpp"
#include "lib/results/results.hpp"

namespace rlbench::report {

struct Style {
  bool colour = false;
  /// Columns to fit into. Without it, no name is cut.
  std::optional<int> width;
};

/// Colour only on a terminal, and never under NO_COLOR or TERM=dumb.
[[nodiscard]] Style style_for(int descriptor);

/// The table of verdicts, its notes and profiles, and the overall verdict as the last line.
[[nodiscard]] std::string terminal(const compare::Comparison& comparison, const Style& style);

/// The table of one side's measurements.
[[nodiscard]] std::string terminal(std::span<const results::Measured> benchmarks,
                                   const Style& style);

}  // namespace rlbench::report

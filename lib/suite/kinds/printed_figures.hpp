#pragma once

// In: what a command printed, and the pattern of its `rate` or `seconds`. Out: each figure with its
// name and its unit, or the reason why it cannot be trusted.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lib/config/pattern.hpp"

namespace rlbench::suite {

struct PrintedFigure {
  /// It is positive and finite, unless there is a problem.
  double value = 0;
  /// The unit that follows the number; empty if none does.
  std::string unit;
  /// Completes a sentence about the command: "printed 'x', which is not a positive number".
  std::optional<std::string> problem;
};

/// The figures by the pattern's group `name`. A figure without a name is that of its last match.
[[nodiscard]] std::map<std::string, PrintedFigure> read_figures(const config::Pattern& pattern,
                                                                std::string_view output);

}  // namespace rlbench::suite

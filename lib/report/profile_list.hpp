#pragma once

// The functions whose time grew, for a terminal and for Markdown.

#include <cstddef>
#include <string>

#include "lib/compare/comparison.hpp"
#include "lib/report/terminal.hpp"

namespace rlbench::report {

/// How many functions a report lists. comparison.json may have more.
inline constexpr std::size_t listed_functions = 10;

/// Empty for a row without a profile.
[[nodiscard]] std::string terminal_profile(const compare::Row& row, const Style& style);

/// `name` is the benchmark's, in Markdown. Empty for a row without a profile.
[[nodiscard]] std::string markdown_profile(const compare::Row& row, const std::string& name,
                                           std::size_t most_functions);

}  // namespace rlbench::report

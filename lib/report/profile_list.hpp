#pragma once

// The functions whose time grew, for a terminal and for Markdown.

#include <cstddef>
#include <string>

#include "lib/model/comparison.hpp"
#include "lib/report/terminal.hpp"

namespace rlbench::report {

/// How many functions a report lists. comparison.json may have more.
inline constexpr std::size_t listed_functions = 10;

/// The row's profile as a table; empty for a row without one.
[[nodiscard]] std::string terminal_profile(const model::Row& row, const Style& style);

/// The same in Markdown, in which `name` is the benchmark's.
[[nodiscard]] std::string markdown_profile(const model::Row& row, const std::string& name,
                                           std::size_t most_functions);

}  // namespace rlbench::report

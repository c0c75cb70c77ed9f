#pragma once

// Aligned columns for a terminal.

#include <string>
#include <vector>

#include "lib/report/messages.hpp"
#include "lib/report/terminal.hpp"

namespace rlbench::report {

struct Column {
  std::string title;
  bool align_right = true;
  /// Where the table is too wide, the highest goes first. 0 always stays.
  int expendable = 0;
};

/// One line of printable text, in its severity's colour if the style has colour.
[[nodiscard]] std::string colourize(const StyledText& styled, const Style& style);

/// The first column holds names, which are never cut: one that does not fit gets a line to itself.
/// A column that is empty in every row is left out.
[[nodiscard]] std::string table(const std::vector<Column>& columns,
                                const std::vector<std::vector<StyledText>>& rows,
                                const Style& style);

}  // namespace rlbench::report

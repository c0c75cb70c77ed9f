#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::report {

struct Layout {
  std::string title;
  /// The table's columns, from column_names(); empty for the default ones.
  std::vector<std::string> columns;
  /// A sentence that says, before the verdicts, why they may not be the whole story.
  std::string caveat;
  /// The web page of the repository, for links to its code; empty for none.
  std::string repository_page;
  /// The report's largest size, to stay within which the least important rows are left out. The
  /// first line is always kept, and is under 32 KiB.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
};

/// GitHub Markdown: the verdict on the first line, the rows that need a look, the rest folded, and
/// the command that repeats each run.
[[nodiscard]] std::string markdown(std::span<const model::Run> runs, const Layout& layout = {});
[[nodiscard]] std::string markdown(const model::Comparison& comparison, const Layout& layout = {});

}  // namespace rlbench::report

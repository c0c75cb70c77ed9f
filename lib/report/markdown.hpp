#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "lib/compare/comparison.hpp"
#include "lib/report/runs.hpp"

namespace rlbench::report {

struct Layout {
  std::string title;
  /// From column_names(); empty for the default ones.
  std::vector<std::string> columns;
  /// Says, before the verdicts, why they may not be the whole story.
  std::string caveat;
  /// The least important rows are left out to stay within it. The first line is always kept, and
  /// is under 32 KiB.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
};

/// GitHub Markdown: the verdict on the first line, the rows that need a look, the rest folded, and
/// the command that repeats each run.
[[nodiscard]] std::string markdown(std::span<const Run> runs, const Layout& layout = {});
[[nodiscard]] std::string markdown(const compare::Comparison& comparison,
                                   const Layout& layout = {});

}  // namespace rlbench::report

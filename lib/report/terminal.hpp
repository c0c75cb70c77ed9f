#pragma once

// Stage 6, report. In: a Comparison, or the runs of several. Out: text for a terminal (here), for
// GitHub (markdown.hpp) or for a browser (html/page.hpp). All three take their words from
// messages.hpp, and escape whatever came from the user.

#include <optional>
#include <span>
#include <string>

#include "lib/model/comparison.hpp"
#include "lib/model/results.hpp"

namespace rlbench::report {

struct Style {
  bool colour = false;
  /// Columns to fit into. Without it, no name is cut.
  std::optional<int> width;
};

/// Colour only on a terminal, and never under NO_COLOR or TERM=dumb.
[[nodiscard]] Style style_for(int descriptor);

/// The table of verdicts, its notes and profiles, and the overall verdict as the last line.
[[nodiscard]] std::string terminal(const model::Comparison& comparison, const Style& style);

/// The same for each run, under `title` if that is not empty.
[[nodiscard]] std::string terminal(std::span<const model::Run> runs, const std::string& title,
                                   const Style& style);

/// The table of one side's measurements.
[[nodiscard]] std::string terminal(std::span<const model::Measured> benchmarks, const Style& style);

}  // namespace rlbench::report

#pragma once

// What a step tells the Actions job that it runs in.

#include <filesystem>
#include <string>
#include <string_view>

#include "lib/compare/comparison.hpp"
#include "lib/progress/progress.hpp"
#include "lib/report/markdown.hpp"

namespace rlbench::github {

/// A line for stdout. `level` is error, warning or notice.
[[nodiscard]] std::string annotation(std::string_view level, std::string_view text);

/// Errors for the rows that fail the gate, and warnings for what passes but needs a look.
[[nodiscard]] std::string annotations(const compare::Comparison& comparison);

/// Writes the step's summary and outputs. Failing to is worth a note, not the verdict.
void tell_job(const compare::Comparison& comparison, report::Layout layout,
              const std::filesystem::path& folder, progress::Progress& progress);

/// Adds to the step's summary, on the same terms.
void summarise(std::string_view markdown, progress::Progress& progress);

}  // namespace rlbench::github

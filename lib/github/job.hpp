#pragma once

// What a step tells the Actions job that it runs in.

#include <filesystem>
#include <string>
#include <string_view>

#include "lib/github/context.hpp"
#include "lib/model/comparison.hpp"
#include "lib/progress/progress.hpp"
#include "lib/report/markdown.hpp"

namespace rlbench::github {

/// The workflow command for an annotation. `level` is error, warning or notice.
[[nodiscard]] std::string annotation(std::string_view level, std::string_view text);

/// Errors for the rows that fail the gate, and warnings for what passes but needs a look.
[[nodiscard]] std::string annotations(const model::Comparison& comparison);

/// Writes the step's summary and outputs. Failing to is worth a note, not the verdict.
void write_job_outputs(const Context& context, const model::Comparison& comparison,
                       report::Layout layout, const std::filesystem::path& folder,
                       progress::Progress& progress);

/// Adds to the step's summary. A failure is only noted.
void add_to_summary(const Context& context, std::string_view markdown,
                    progress::Progress& progress);

}  // namespace rlbench::github

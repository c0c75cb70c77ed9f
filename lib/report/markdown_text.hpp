#pragma once

// Users' text in GitHub Markdown. Backslashes do not stop mentions, references or bare links, so
// whatever could be more than text goes into code spans.

#include <string>
#include <string_view>

namespace rlbench::report {

[[nodiscard]] std::string code_span(std::string_view text);

/// A code span that does not end a table's cell.
[[nodiscard]] std::string code_cell(std::string_view text);

/// Plain words and figures as they are, and any other word as a code span. Not for a line's start.
[[nodiscard]] std::string prose(std::string_view text);

/// A program's output, fenced.
[[nodiscard]] std::string code_block(std::string_view text, std::string_view language = "text");

}  // namespace rlbench::report

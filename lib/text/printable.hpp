#pragma once

// Arbitrary bytes, made fit for a terminal or a CI log.

#include <string>
#include <string_view>
#include <vector>

namespace rlbench::text {

/// `text` as one line of UTF-8. Control characters and invalid bytes are spelled out (`\n`,
/// `\x1b`), and what GitHub Actions would obey (a leading `::`, or `##[`) is broken with a
/// backslash.
[[nodiscard]] std::string printable(std::string_view text);

/// A program's output as printable lines, without its colours and redrawn lines.
[[nodiscard]] std::vector<std::string> printable_lines(std::string_view text);

/// `text` as one printable line, cut to about `bytes` and then ended with `mark`.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t bytes = 300,
                                    std::string_view mark = "…");

/// The last lines of another program's output, for an error message: each on a new, indented line,
/// cut to a readable length, with no control characters and no credentials in URLs.
[[nodiscard]] std::string quote_output(std::string_view output,
                                       std::size_t lines = std::string::npos);

}  // namespace rlbench::text

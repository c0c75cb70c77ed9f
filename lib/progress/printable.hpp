#pragma once

// Arbitrary bytes, made fit for a terminal or a CI log.

#include <string>
#include <string_view>
#include <vector>

namespace rlbench::progress {

/// One line of valid UTF-8. Control characters and invalid bytes are spelled out (`\n`, `\x1b`),
/// and what GitHub Actions would obey (a leading `::`, or `##[`) is broken with a backslash.
[[nodiscard]] std::string printable(std::string_view text);

/// A program's output as printable lines, without its colours and redrawn lines.
[[nodiscard]] std::vector<std::string> printable_lines(std::string_view text);

}  // namespace rlbench::progress

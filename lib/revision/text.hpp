#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::revision {

/// The pieces of `text` between separators, less the empty ones.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// The last lines of another program's output, for an error message: each on a new, indented line,
/// cut to a readable length, with no control characters and no credentials in URLs.
[[nodiscard]] std::string quote_output(std::string_view output, std::size_t lines);

/// `text` less the user names, passwords and queries of the URLs in it.
[[nodiscard]] std::string without_credentials(std::string_view text);

/// `text` as one word of a shell command.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace rlbench::revision

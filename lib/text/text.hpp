#pragma once

// Strings in, strings out: splitting, quoting, escaping, measuring and hashing. Every folder may
// use these, so none of them knows of processes, git or benchmarks.

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::text {

/// The pieces of `text` between separators, less the empty ones.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// `text` less the characters of `ends` at its end.
[[nodiscard]] std::string trimmed(std::string_view text, std::string_view ends);

/// `text` with `replacement` wherever it has `old`, which is not empty.
[[nodiscard]] std::string replaced(std::string_view text, std::string_view old,
                                   std::string_view replacement);

/// `text` with a backslash before each character of `special`.
[[nodiscard]] std::string escaped(std::string_view text, std::string_view special);

/// The characters that have a meaning in a regular expression.
inline constexpr std::string_view regex_characters = R"(.[]\()*+?{}|^$)";

/// `text` with its ASCII letters in one case.
[[nodiscard]] std::string lower(std::string text);
[[nodiscard]] std::string upper(std::string text);

/// Whether `text` holds only ASCII letters, digits and the characters of `others`.
[[nodiscard]] bool is_plain(std::string_view text, std::string_view others);

/// "1 suite", "2 suites".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// The number that the whole of `text` spells, if it spells one.
/// An integer may be given a base.
template <typename Number>
[[nodiscard]] std::optional<Number> to_number(std::string_view text, auto... base) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number, base...);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// The part of each URL in `text` that follows its "://".
[[nodiscard]] std::vector<std::string_view> addresses_in(std::string_view text);

/// `text` less the user names, passwords and queries of the URLs in it.
[[nodiscard]] std::string without_credentials(std::string_view text);

/// `text` with the byte that each %XX stands for.
[[nodiscard]] std::string percent_decoded(std::string_view text);

/// The first line, in at most `bytes`. It is cut between words where it can be, since the start of
/// a secret could no longer be masked.
[[nodiscard]] std::string first_line(std::string_view text, std::size_t bytes);

}  // namespace rlbench::text

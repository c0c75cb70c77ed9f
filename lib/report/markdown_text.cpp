#include "lib/report/markdown_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::report {
namespace {

/// GitHub's parser does not recognise a span opened by more than 80 backticks.
constexpr std::size_t max_backticks = 32;

/// Backticks that outnumber every run in `text`, which is changed if a run is too long for that.
std::string fence_for(std::string& text, std::size_t at_least) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char character : text) {
    run = character == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  if (longest >= max_backticks) {
    text = text::replaced(text, "`", "\\x60");
    longest = 0;
  }
  return std::string(std::max(longest + 1, at_least), '`');
}

bool is_plain(std::string_view word) {
  word = word.substr(0, word.find_last_not_of(",.;:)'") + 1);
  word.remove_prefix(std::min(word.find_first_not_of("('"), word.size()));
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return std::ranges::all_of(word, [&](char c) { return is_letter(c) || c == '\''; }) ||
         word.find_first_not_of("0123456789.,+-%") == std::string_view::npos;
}

}  // namespace

std::string code_span(std::string_view text) {
  auto content = text.empty() ? " " : text::printable(text);
  const auto fence = fence_for(content, 1);
  // A reader strips one space from each end, which lets the text start or end with a backtick.
  const bool padded = fence.size() > 1 || content.starts_with(' ');
  return fmt::format("{0}{1}{2}{1}{0}", fence, padded ? " " : "", content);
}

std::string code_cell(std::string_view text) { return text::replaced(code_span(text), "|", "\\|"); }

std::string prose(std::string_view text) {
  std::vector<std::string> words;
  for (const auto piece : std::views::split(text, ' ')) {
    const std::string_view word(piece);
    if (is_plain(word)) {
      words.emplace_back(word);
    } else {
      const auto end = word.find_last_not_of(",.;:") + 1;
      words.push_back(code_span(word.substr(0, end)).append(word.substr(end)));
    }
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string code_block(std::string_view text, std::string_view language) {
  auto content = fmt::to_string(fmt::join(text::printable_lines(text), "\n"));
  const auto fence = fence_for(content, 3);
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, content);
}

}  // namespace rlbench::report

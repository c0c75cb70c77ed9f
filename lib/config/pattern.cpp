#include "lib/config/pattern.hpp"

#include <fmt/format.h>

#include <regex>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::config {

Pattern::Pattern(std::string text, std::string_view source) : text_(std::move(text)) {
  // The matcher recurses once per character, so a very long name would overflow the stack.
  constexpr std::size_t searched_bytes = 4096;
  try {
    search_ = [regex = std::regex(text_), literal = text_](const std::string& fullname) {
      // A pasted fullname selects itself, although its brackets mean something else here.
      return fullname == literal || std::regex_search(fullname.substr(0, searched_bytes), regex);
    };
  } catch (const std::regex_error& error) {
    if (text_.contains("::") && text_.ends_with(']')) {
      search_ = [literal = text_](const std::string& fullname) { return fullname == literal; };
      return;
    }
    throw Error(
        fmt::format("{}: '{}' is not a regular expression: {}", source, text_, error.what()),
        "write .* for any text, and a backslash before a literal [ ( * + or ?");
  }
}

}  // namespace rlbench::config

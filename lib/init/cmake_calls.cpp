#include "lib/init/cmake_calls.hpp"

#include <algorithm>
#include <utility>

#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

/// Takes all up to the first `end` off the text, that too, and returns what came before it.
std::string_view take_until(std::string_view& text, std::string_view end) {
  const auto taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + end.size(), text.size()));
  return taken;
}

/// The text starts after the opening quote.
std::string take_quoted(std::string_view& text) {
  std::string word(take_until(text, "\""));
  while (word.ends_with('\\') && !word.ends_with("\\\\") && !text.empty()) {
    word.back() = '"';
    word += take_until(text, "\"");
  }
  return word;
}

}  // namespace

std::vector<CmakeCall> cmake_calls(std::string_view text) {
  constexpr std::string_view delimiters = " \t\r\n()\"#";
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::vector<CmakeCall> calls;
  CmakeCall call;
  int depth = 0;
  while (!text.empty()) {
    const char first = text.front();
    const auto token = text.substr(0, std::max<std::size_t>(text.find_first_of(delimiters), 1));
    text.remove_prefix(token.size());
    if (first == '#') {
      take_until(text, text.starts_with("[[") ? "]]" : "\n");
    } else if (first == '(') {
      ++depth;
    } else if (first == ')' && depth > 0) {
      if (--depth == 0) {
        calls.push_back(std::exchange(call, {}));
      }
    } else if (first == '"' && depth > 0) {
      call.arguments.push_back(take_quoted(text));
    } else if (!delimiters.contains(first) && depth > 0) {
      call.arguments.emplace_back(token);
    } else if (!delimiters.contains(first)) {
      call.name = text::lower(std::string(token));
    }
  }
  return calls;
}

}  // namespace rlbench::init

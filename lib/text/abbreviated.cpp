#include "lib/text/abbreviated.hpp"

namespace rlbench::text {
namespace {

constexpr std::string_view ellipsis = "...";

/// Whether the last character is a part of a name such as `operator<<` or `operator->`.
bool ends_in_operator(std::string_view text) {
  for (int signs = 0; signs < 3 && !text.empty() && std::string_view("<>-=").contains(text.back());
       ++signs) {
    text.remove_suffix(1);
  }
  return text.ends_with("operator");
}

/// `name` less what lies inside more than `kept_depth` pairs of brackets.
std::string elided(std::string_view name, char open, char close, int kept_depth) {
  std::string result;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool may_nest = !ends_in_operator(name.substr(0, i + 1));
    depth -= static_cast<int>(may_nest && name[i] == close && depth > 0);
    if (depth <= kept_depth) {
      result += name[i];
    } else if (!result.ends_with(ellipsis)) {
      result += ellipsis;
    }
    depth += static_cast<int>(may_nest && name[i] == open);
  }
  return result;
}

}  // namespace

std::string abbreviated(std::string_view name, std::size_t bytes) {
  auto text = name.size() <= bytes ? std::string(name) : elided(name, '(', ')', 0);
  for (int depth = 3; depth >= 0 && text.size() > bytes; --depth) {
    text = elided(text, '<', '>', depth);
  }
  if (text.size() <= bytes) {
    return text;
  }
  auto start = text.size() - bytes + ellipsis.size();
  while (start < text.size() && (static_cast<unsigned char>(text[start]) & 0xC0U) == 0x80U) {
    ++start;
  }
  return text.replace(0, start, ellipsis);
}

}  // namespace rlbench::text

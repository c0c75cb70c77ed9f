#include "lib/profile/frame.hpp"

#include <algorithm>

namespace rlbench::profile {
namespace {

constexpr std::string_view ellipsis = "...";
constexpr auto npos = std::string_view::npos;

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

/// Compilers number their copies of a function, and Rust adds a hash of its crate.
std::string_view without_suffixes(std::string_view symbol) {
  symbol = symbol.substr(0, std::min(symbol.find(" [clone "), symbol.find("@@")));
  for (const std::string_view mark :
       {".isra.", ".constprop.", ".part.", ".lto_priv.", ".llvm.", ".cold."}) {
    const auto at = symbol.find(mark);
    if (at != npos && symbol.substr(at + mark.size()).find_first_of("0123456789") == 0) {
      symbol = symbol.substr(0, at);
    }
  }
  if (constexpr std::string_view cold = ".cold"; symbol.ends_with(cold)) {
    symbol.remove_suffix(cold.size());
  }
  constexpr std::string_view hash_mark = "::h";
  constexpr std::size_t hash_digits = 16;
  const auto at = symbol.rfind(hash_mark);
  const auto hash = at == npos ? std::string_view() : symbol.substr(at + hash_mark.size());
  return hash.size() == hash_digits && hash.find_first_not_of("0123456789abcdef") == npos
             ? symbol.substr(0, at)
             : symbol;
}

std::string object_of(std::string_view path) {
  if (path.starts_with("[kernel")) {
    return "kernel";
  }
  if (path.starts_with("/tmp/perf-") && path.ends_with(".map")) {
    return "jit";  // The file is named after the process.
  }
  if (path.starts_with('[') && path.ends_with(']')) {
    path = path.substr(1, path.size() - 2);
  }
  path.remove_prefix(path.rfind('/') + 1);
  if (const auto version = path.find(".so."); version != npos) {
    path = path.substr(0, version + 3);
  }
  return abbreviated(path, longest_name);
}

}  // namespace

Frame frame_of(std::string_view symbol, std::string_view path) {
  // As in "py::Buffer.sample:/checkout/buffer.py".
  if (constexpr std::string_view mark = "py::";
      symbol.starts_with(mark) && object_of(path) == "jit") {
    symbol.remove_prefix(mark.size());
    const auto colon = symbol.find(':');
    return {.name = abbreviated(symbol.substr(0, colon), longest_name),
            .object = object_of(symbol.substr(colon + 1)),
            .python = true};
  }
  const auto object = object_of(path);
  std::string name(without_suffixes(symbol));
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (auto at = name.find(anonymous); at != npos; at = name.find(anonymous, at)) {
    name.erase(at, anonymous.size());
  }
  if (name.empty() || name == "[unknown]") {
    name = '[' + object + ']';
  }
  return {.name = abbreviated(name, longest_name), .object = object};
}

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

}  // namespace rlbench::profile

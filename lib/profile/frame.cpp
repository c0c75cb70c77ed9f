#include "lib/profile/frame.hpp"

#include <algorithm>

#include "lib/text/abbreviated.hpp"

namespace rlbench::profile {
namespace {

/// Compilers number their copies of a function, and Rust adds a hash of its crate.
std::string_view without_suffixes(std::string_view symbol) {
  symbol = symbol.substr(0, std::min(symbol.find(" [clone "), symbol.find("@@")));
  for (const std::string_view mark :
       {".isra.", ".constprop.", ".part.", ".lto_priv.", ".llvm.", ".cold."}) {
    const auto at = symbol.find(mark);
    if (at != std::string_view::npos &&
        symbol.substr(at + mark.size()).find_first_of("0123456789") == 0) {
      symbol = symbol.substr(0, at);
    }
  }
  if (constexpr std::string_view cold = ".cold"; symbol.ends_with(cold)) {
    symbol.remove_suffix(cold.size());
  }
  constexpr std::string_view hash_mark = "::h";
  constexpr std::size_t hash_digits = 16;
  const auto at = symbol.rfind(hash_mark);
  const auto hash =
      at == std::string_view::npos ? std::string_view() : symbol.substr(at + hash_mark.size());
  return hash.size() == hash_digits &&
                 hash.find_first_not_of("0123456789abcdef") == std::string_view::npos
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
  if (const auto version = path.find(".so."); version != std::string_view::npos) {
    path = path.substr(0, version + 3);
  }
  return text::abbreviated(path, longest_name);
}

}  // namespace

Frame frame_of(std::string_view symbol, std::string_view path) {
  // As in "py::Buffer.sample:/checkout/buffer.py".
  if (constexpr std::string_view mark = "py::";
      symbol.starts_with(mark) && object_of(path) == "jit") {
    symbol.remove_prefix(mark.size());
    const auto colon = symbol.find(':');
    return {.name = text::abbreviated(symbol.substr(0, colon), longest_name),
            .object = object_of(symbol.substr(colon + 1)),
            .python = true};
  }
  const auto object = object_of(path);
  std::string name(without_suffixes(symbol));
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (auto at = name.find(anonymous); at != std::string_view::npos;
       at = name.find(anonymous, at)) {
    name.erase(at, anonymous.size());
  }
  if (name.empty() || name == "[unknown]") {
    name = '[' + object + ']';
  }
  return {.name = text::abbreviated(name, longest_name), .object = object};
}

}  // namespace rlbench::profile

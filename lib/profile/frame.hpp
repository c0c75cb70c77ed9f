#pragma once

// Functions, named so that the same one has the same name at both revisions.

#include <compare>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::profile {

struct Frame {
  std::string name;
  /// The file name of its program, library or Python source.
  std::string object;
  bool python = false;

  auto operator<=>(const Frame&) const = default;
};

/// A sample's functions, outermost first; never empty.
using Stack = std::vector<Frame>;

inline constexpr std::size_t longest_name = 200;

/// The frame for perf's names of a symbol and its file, less what differs between two builds:
/// folders, a library's version, and the compiler's suffixes.
[[nodiscard]] Frame frame_of(std::string_view symbol, std::string_view path);

}  // namespace rlbench::profile

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rlbench {

/// Insertions, deletions, replacements and swaps of neighbours needed to turn `a` into `b`.
[[nodiscard]] std::size_t edit_distance(std::string_view a, std::string_view b);

/// The candidate that `typed` is most likely a slip for; nothing when none is close.
[[nodiscard]] std::optional<std::string> nearest(std::string_view typed,
                                                 std::span<const std::string> candidates);

/// A hint: "did you mean 'x'?" when a candidate is close, else `otherwise`.
[[nodiscard]] std::string suggest(std::string_view typed, std::span<const std::string> candidates,
                                  std::string_view otherwise);

}  // namespace rlbench

#pragma once

// How much room text takes on a terminal. The text is printable().

#include <cstddef>
#include <optional>
#include <string_view>

namespace rlbench::text {

/// The terminal's width; nothing unless `descriptor` is one that understands escape sequences.
[[nodiscard]] std::optional<int> terminal_width(int descriptor);

[[nodiscard]] std::size_t columns(std::string_view text);

/// The longest start of `text` that fits.
[[nodiscard]] std::string_view first_columns(std::string_view text, std::size_t width);

}  // namespace rlbench::text

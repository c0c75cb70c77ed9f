#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace rlbench::text {

/// A function's name in at most `bytes`, which is 3 or more. Parameters go first, then template
/// arguments from the innermost out, then the start.
[[nodiscard]] std::string abbreviated(std::string_view name, std::size_t bytes);

}  // namespace rlbench::text

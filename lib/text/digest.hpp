#pragma once

#include <string>
#include <string_view>

namespace rlbench::text {

/// The SHA-256 of `text`, in hexadecimal.
[[nodiscard]] std::string digest(std::string_view text);

/// The first 16 digits of that, for names.
[[nodiscard]] inline std::string short_digest(std::string_view text) {
  return digest(text).substr(0, 16);
}

}  // namespace rlbench::text

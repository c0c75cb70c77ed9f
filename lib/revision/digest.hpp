#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace rlbench::revision {

/// SHA-256, in hexadecimal.
[[nodiscard]] std::string digest(std::string_view text);

/// The name of the cache entry that `key` identifies. All have one length.
[[nodiscard]] std::string entry_name(std::string_view key);

/// A fast hash that detects accidents; nothing when the file cannot be read.
[[nodiscard]] std::optional<std::string> checksum(const std::filesystem::path& file);

}  // namespace rlbench::revision

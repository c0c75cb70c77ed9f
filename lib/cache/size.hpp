#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace rlbench::cache {

/// Reads "20G", "1.5 GiB", "500MB" or "4096". Units are powers of 1024.
[[nodiscard]] std::optional<std::uintmax_t> parse_size(std::string_view text);

/// The disk space under a folder. A file with several hard links counts its share for each, as
/// conda's environments and packages are mostly the same files.
[[nodiscard]] std::uintmax_t disk_bytes(const std::filesystem::path& folder);

}  // namespace rlbench::cache

#pragma once

#include <algorithm>
#include <filesystem>

namespace rlbench::text {

/// Whether `path` is `folder` or lies under it, going by their names alone.
[[nodiscard]] inline bool is_within(const std::filesystem::path& path,
                                    const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace rlbench::text

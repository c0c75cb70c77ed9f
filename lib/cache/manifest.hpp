#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace rlbench::cache {

/// Lists the files in the `folders` of an entry in its completion mark.
void write_manifest(const std::filesystem::path& entry, std::span<const std::string_view> folders);

/// Brings an entry back to its manifest, by deleting the files that were added to its `folders`.
/// Returns false if it has no manifest, or a file in it has changed. Only those whose times changed
/// are read.
[[nodiscard]] bool restore_manifest(const std::filesystem::path& entry,
                                    std::span<const std::string_view> folders);

}  // namespace rlbench::cache

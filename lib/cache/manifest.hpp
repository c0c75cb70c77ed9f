#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace rlbench::cache {

/// Lists the files in the `folders` of an entry in its completion mark.
void write_manifest(const std::filesystem::path& entry, std::span<const std::string_view> folders);

/// Whether the entry has a manifest, and every file in it is as it was. Files added since do not
/// matter. Only those whose times changed are read.
[[nodiscard]] bool matches_manifest(const std::filesystem::path& entry);

}  // namespace rlbench::cache

#pragma once

// comparison.json, whose fields docs/output.md lists.

#include <filesystem>
#include <string>

#include "lib/model/comparison.hpp"

namespace rlbench::formats {

/// Rises only when a field changes its meaning; readers ignore fields that they do not know.
inline constexpr int comparison_schema = 1;

[[nodiscard]] std::string comparison_json(const model::Comparison& comparison);

/// Throws an Error that names the file.
[[nodiscard]] model::Comparison read_comparison(const std::filesystem::path& file);

}  // namespace rlbench::formats

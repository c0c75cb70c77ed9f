#pragma once

#include <filesystem>
#include <string>

namespace rlbench::results {

/// Result files nest five deep, plus whatever their parameters hold.
inline constexpr int max_depth = 200;

/// Puts null for NaN and Infinity, and U+FFFD for half a surrogate pair. Lines keep their numbers.
/// Throws an Error that names `file` when the text is nested too deeply.
[[nodiscard]] std::string to_strict(std::string text, const std::filesystem::path& file);

}  // namespace rlbench::results

#pragma once

#include <filesystem>
#include <string>

namespace rlbench::json {

/// Puts null for NaN and Infinity, and U+FFFD for half a surrogate pair. Lines keep their numbers.
/// Throws an Error that names `file` when the text is nested too deeply.
[[nodiscard]] std::string sanitize(std::string text, const std::filesystem::path& file);

}  // namespace rlbench::json

#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace rlbench::results {

/// The text of a JSON file as Python and Windows leave it, made strict: UTF-8 with no byte-order
/// mark, null for NaN and Infinity, U+FFFD for half a surrogate pair. Lines keep their numbers.
/// Throws an Error that names an unreadable, empty, huge or too deeply nested file.
[[nodiscard]] std::string read_json_text(const std::filesystem::path& file);

/// The same, for bytes that have been read already.
[[nodiscard]] std::string json_text(std::string bytes, const std::filesystem::path& file);

/// Throws an Error that names `file` and the line at fault.
[[nodiscard]] nlohmann::json parse_json(const std::string& text, const std::filesystem::path& file);

}  // namespace rlbench::results

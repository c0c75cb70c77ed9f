#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "lib/error/error.hpp"

namespace rlbench::results {

/// The bytes of a file. Throws an Error that names an unreadable or huge one.
[[nodiscard]] std::string read_bounded(const std::filesystem::path& file);

/// The text of a JSON file as Python, C++ and Windows leave it, made strict: UTF-8 with no
/// byte-order mark, and then as to_strict makes it. Throws an Error that names an unreadable,
/// empty, huge or too deeply nested file.
[[nodiscard]] std::string read_json_text(const std::filesystem::path& file);

/// The same, for bytes that have been read already.
[[nodiscard]] std::string json_text(std::string bytes, const std::filesystem::path& file);

/// Throws the syntax_error.
[[nodiscard]] nlohmann::json parse_json(const std::string& text, const std::filesystem::path& file);

/// For a text that a parser refused. It names `file`, the line at fault and the cause.
[[nodiscard]] Error syntax_error(const std::string& text, const std::filesystem::path& file);

}  // namespace rlbench::results

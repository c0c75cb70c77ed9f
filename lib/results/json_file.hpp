#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "lib/error/error.hpp"

namespace rlbench::results {

/// The hints for faults whose remedy depends on the kind of file.
struct Advice {
  const char* empty = "check that the run that wrote it finished, and that it was copied whole";
  const char* too_large = "check that it is the right file";
};

/// The bytes of a file. Throws an Error that names an unreadable or huge one.
[[nodiscard]] std::string read_bounded(const std::filesystem::path& file,
                                       const Advice& advice = {});

/// The text of a JSON file as Python, C++ and Windows leave it, made strict: UTF-8 with no
/// byte-order mark, and then as to_strict makes it. Throws an Error that names an unreadable,
/// empty, huge or too deeply nested file.
[[nodiscard]] std::string read_json_text(const std::filesystem::path& file);

/// The same, for bytes that have been read already.
[[nodiscard]] std::string json_text(std::string bytes, const std::filesystem::path& file,
                                    const Advice& advice = {});

/// Throws the syntax_error.
[[nodiscard]] nlohmann::json parse_json(const std::string& text, const std::filesystem::path& file);

/// For a text that a parser refused. It names `file`, the line at fault and the cause.
[[nodiscard]] Error syntax_error(const std::string& text, const std::filesystem::path& file);

}  // namespace rlbench::results

#pragma once

// In: the bytes of a JSON file as Python, C++ and Windows leave them. Out: strict UTF-8 text, and
// the value that it holds. Every failure is an Error that names the file and the cause.

#include <filesystem>
#include <string>

#include "lib/error/error.hpp"
#include "lib/json/fields.hpp"

namespace rlbench::json {

/// The hints for faults whose remedy depends on the kind of file.
struct ErrorHints {
  const char* empty = "check that the run that wrote it finished, and that it was copied whole";
  const char* too_large = "check that it is the right file";
};

/// The bytes of a file, unless there are too many to hold.
[[nodiscard]] std::string read_bounded(const std::filesystem::path& file,
                                       const ErrorHints& hints = {});

/// The bytes of `file` as UTF-8, with no byte-order mark.
[[nodiscard]] std::string decode(std::string bytes, const std::filesystem::path& file,
                                 const ErrorHints& hints = {});

/// The same, sanitized.
[[nodiscard]] std::string to_text(std::string bytes, const std::filesystem::path& file,
                                  const ErrorHints& hints = {});

/// The value that a file holds.
[[nodiscard]] Value read(const std::filesystem::path& file);

/// The value of a file of settings, which may have comments and trailing commas.
[[nodiscard]] Value parse_with_comments(std::string bytes, const std::filesystem::path& file);

/// Parses text from `file`, and keeps the order of its keys.
[[nodiscard]] Ordered parse_ordered(const std::string& text, const std::filesystem::path& file);

/// What to tell the user when the parser throws `error` for the `text` of `file`.
[[nodiscard]] Error syntax_error(const Value::exception& error, const std::string& text,
                                 const std::filesystem::path& file);

}  // namespace rlbench::json

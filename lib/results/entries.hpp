#pragma once

// The JSON of a result file, one benchmark at a time.

#include <boost/json/value.hpp>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "lib/error/error.hpp"

namespace rlbench::results {

using Value = boost::json::value;

/// Passes each element of the root's list of 'benchmarks' to `each`, and returns the rest. All
/// lists come out empty, so raw rounds cost no memory. `text` is from json_text. Throws an Error
/// that names `file` when it is not JSON or holds too many benchmarks.
[[nodiscard]] Value parse_entries(const std::string& text, const std::filesystem::path& file,
                                  const std::function<void(const Value&)>& each);

[[nodiscard]] bool has(const Value& object, std::string_view key);

/// Null when `object` lacks the key or is no object.
[[nodiscard]] const Value& member(const Value& object, std::string_view key);

/// Nothing for a value of another type, or an empty text.
[[nodiscard]] std::optional<std::string> text_of(const Value& value);
[[nodiscard]] std::optional<double> number_of(const Value& value);

/// For JSON that holds something else than results.
[[nodiscard]] Error foreign(const std::filesystem::path& file, std::string_view cause);

}  // namespace rlbench::results

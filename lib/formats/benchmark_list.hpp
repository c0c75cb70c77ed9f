#pragma once

// The JSON of a result file, one benchmark at a time.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "lib/error/error.hpp"
#include "lib/json/fields.hpp"

namespace rlbench::formats {

/// Passes each element of the root's list of 'benchmarks' to `each`, with its position from 1, and
/// returns the rest. All lists come out empty, so raw rounds cost no memory. Throws an Error that
/// names `file` when `text` is not JSON, has no such list or holds too many benchmarks.
json::Value parse_benchmark_list(const std::string& text, const std::filesystem::path& file,
                                 const std::function<void(const json::Value&, std::size_t)>& each);

/// The text at `path`, unless it is empty or no text.
[[nodiscard]] std::optional<std::string> name_at(const json::Value& entry, std::string_view path);

/// The Error for JSON that holds something other than results.
[[nodiscard]] Error not_a_result_file(const std::filesystem::path& file, std::string_view cause);

}  // namespace rlbench::formats

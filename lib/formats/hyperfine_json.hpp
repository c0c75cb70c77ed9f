#pragma once

#include <filesystem>
#include <string>

namespace rlbench::formats {

/// The text of hyperfine's --export-json as a file of Google Benchmark's, with a repetition for
/// each run. Throws an Error that names `file`.
[[nodiscard]] std::string hyperfine_as_json(const std::string& text,
                                            const std::filesystem::path& file);

}  // namespace rlbench::formats

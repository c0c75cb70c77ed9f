#pragma once

#include <filesystem>
#include <string>

#include "lib/results/results.hpp"

namespace rlbench::results {

/// Reads a file of rlbench, of any version of pytest-benchmark or of Google Benchmark. Throws an
/// Error that names it.
[[nodiscard]] SavedFile read(const std::filesystem::path& file);

/// The same, for bytes that have been read already.
[[nodiscard]] SavedFile parse(std::string bytes, const std::filesystem::path& file);

}  // namespace rlbench::results

#pragma once

#include <filesystem>

#include "lib/results/results.hpp"

namespace rlbench::results {

/// Reads a file of rlbench or of any version of pytest-benchmark. Throws an Error that names it.
[[nodiscard]] SavedFile read(const std::filesystem::path& file);

}  // namespace rlbench::results

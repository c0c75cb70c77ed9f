#pragma once

#include <span>
#include <string>

#include "lib/results/results.hpp"

namespace rlbench::results {

/// A pytest-benchmark file about this machine, dated now. Throws an Error that names a benchmark
/// whose `data` is not as Measured requires.
[[nodiscard]] std::string to_json(const Commit& commit, std::span<const Measured> benchmarks);

}  // namespace rlbench::results

#pragma once

// Tells results that a change has altered from results that differ in every run.

#include <span>

#include "lib/measure/benchmark.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::measure {

/// Where the sides of a pair gave different digests, runs each side a few more times under that
/// pair's seed, and notes whether it repeats itself. Returns false if a signal stopped that.
[[nodiscard]] bool check_repeats(std::span<BenchmarkMeasurement> measurements,
                                 const suite::RunOptions& options, progress::Progress& progress);

}  // namespace rlbench::measure

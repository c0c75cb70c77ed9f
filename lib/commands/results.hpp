#pragma once

// What several commands make of measurements and comparisons.

#include <span>
#include <vector>

#include "lib/measure/benchmark.hpp"
#include "lib/model/comparison.hpp"

namespace rlbench::commands {

/// The results of one side, for the benchmarks of which it has any.
[[nodiscard]] std::vector<model::Measured> results_of(
    std::span<const measure::BenchmarkMeasurement> measurements, Side side,
    const devices::Assignment& assignment);

/// The exit status for a comparison. Throws an Error when nothing could be judged.
[[nodiscard]] int status_of(const model::Comparison& comparison);

}  // namespace rlbench::commands

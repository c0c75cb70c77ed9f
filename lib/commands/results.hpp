#pragma once

// What several commands make of measurements and comparisons.

#include <span>

#include "lib/measure/benchmark.hpp"
#include "lib/model/comparison.hpp"

namespace rlbench::commands {

/// The results of one side, with the reason for each benchmark of which it has none.
[[nodiscard]] model::Results results_of(std::span<const measure::BenchmarkMeasurement> measurements,
                                        Side side, const devices::Assignment& assignment);

/// The exit status for a comparison. Throws an Error when nothing could be judged.
[[nodiscard]] int status_of(const model::Comparison& comparison);

}  // namespace rlbench::commands

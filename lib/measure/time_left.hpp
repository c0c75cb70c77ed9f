#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/measure/benchmark.hpp"

namespace rlbench::measure {

/// About how long the measurements will still take, if starting and ending the processes of a pass
/// takes `start_seconds`. Nothing before the first pair.
[[nodiscard]] std::optional<double> seconds_left(std::span<const BenchmarkMeasurement> measurements,
                                                 double start_seconds);

/// The members of a pass that look slower, and the quickest of those that can be cleared within
/// `seconds`. Sharing the time out among all might leave every one undecided.
[[nodiscard]] std::vector<BenchmarkMeasurement*> those_that_fit(
    std::vector<BenchmarkMeasurement*> members, double seconds, double start_seconds);

/// The line of progress that says where the time went.
[[nodiscard]] std::string describe(const TimeSpent& spent);

}  // namespace rlbench::measure

#pragma once

#include <cstdint>
#include <memory>

#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// The benchmarks of the Google Benchmark program that `command`, a `sh -c`, starts. A call is an
/// iteration, and a round is one run of the program, which times itself.
[[nodiscard]] std::unique_ptr<Suite> google_suite(const process::Command& command);

/// Enough to be timed well, and to take about as long as the program needs to start.
[[nodiscard]] std::int64_t calls_to_fill_a_run(double seconds_per_call);

}  // namespace rlbench::suite

#pragma once

// Stage 5, measure. In: each benchmark at both built revisions. Out: its samples, from as many
// pairs as the decision rule asks for. The scheduler gives out turns, as budget.hpp says. A Pass
// gives many benchmarks a pair of forks each, and measure_pair gives one a pair of fresh processes.
// PairRounds orders a pair's rounds, a SideRunner runs them, and a BenchmarkMeasurement keeps the
// pairs and knows its phase.

#include <optional>
#include <span>
#include <string>

#include "lib/measure/benchmark.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::measure {

/// As a stage of `progress`, gives each unfinished benchmark one pair at a time, so that a bad
/// spell of the machine costs every benchmark a little rather than one everything. No pair starts
/// that is expected to outlast the budget.
[[nodiscard]] model::StopReason measure_all(std::span<BenchmarkMeasurement> measurements,
                                            const suite::RunOptions& options,
                                            std::optional<double> budget_seconds, Machine& machine,
                                            progress::Progress& progress);

/// The line of progress that says where the time went.
[[nodiscard]] std::string describe(const TimeSpent& spent);

}  // namespace rlbench::measure

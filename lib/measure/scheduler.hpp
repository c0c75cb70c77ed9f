#pragma once

// Stage 4, measure. In: each benchmark at both built revisions. Out: its samples, from as many
// pairs as the decision rule asks for. The scheduler gives out turns. A Pass serves many benchmarks
// from one process of each side, and measure_pair serves one. PairRounds orders a pair's rounds, a
// SideRunner runs them, and a BenchmarkMeasurement keeps the pairs and says what it needs next.

#include <optional>
#include <span>

#include "lib/measure/benchmark.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::measure {

/// As a stage of `progress`, gives each unfinished benchmark one pair at a time, so that a bad
/// spell of the machine costs every benchmark a little rather than one everything. No pair starts
/// that is expected to outlast the budget. Passes do not clear a benchmark that may exceed
/// `memory`.
[[nodiscard]] model::StopReason measure_all(std::span<BenchmarkMeasurement> measurements,
                                            const suite::RunOptions& options,
                                            std::optional<double> budget_seconds, Machine& machine,
                                            progress::Progress& progress,
                                            const model::MemoryLimit& memory = {});

}  // namespace rlbench::measure

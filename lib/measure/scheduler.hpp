#pragma once

// Stage 4, measure. In: each benchmark at both built revisions. Out: its samples, from as many
// pairs of fresh processes as the decision rule asks for. The scheduler picks the next benchmark, a
// BenchmarkMeasurement adds a pair to it, measure_pair orders the rounds, and a SideRunner runs
// them.

#include <optional>
#include <span>

#include "lib/measure/benchmark.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::measure {

/// As a stage of `progress`, gives each unfinished benchmark one pair at a time, in shuffled turns,
/// so that a bad spell of the machine costs every benchmark a little rather than one everything. No
/// pair starts that is expected to outlast the budget.
[[nodiscard]] model::StopReason measure_all(std::span<BenchmarkMeasurement> measurements,
                                            const suite::RunOptions& options,
                                            std::optional<double> budget_seconds, Machine& machine,
                                            progress::Progress& progress);

}  // namespace rlbench::measure

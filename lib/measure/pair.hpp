#pragma once

#include "lib/measure/pair_rounds.hpp"

namespace rlbench::measure {

/// Measures one fresh process of each side that has the benchmark. A pair that shows `setup` to be
/// wrong is redone with it corrected. Throws SideStopped.
[[nodiscard]] model::PairSamples measure_pair(const suite::BuiltSides& built,
                                              const suite::RunOptions& options, PairSetup& setup,
                                              Machine& machine, const Effort& effort = {});

}  // namespace rlbench::measure

#pragma once

#include <span>

#include "lib/model/samples.hpp"

namespace rlbench::stats {

/// Whether head may have lost parallelism unseen. That costs no time on a machine that has no cores
/// to give to base's threads, and a lock is seldom even contended there.
[[nodiscard]] bool hides_lost_parallelism(std::span<const model::PairSamples> pairs,
                                          double threshold_pct);

}  // namespace rlbench::stats

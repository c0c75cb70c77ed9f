#pragma once

#include <cstdint>
#include <span>

#include "lib/model/samples.hpp"

namespace rlbench::stats {

/// Lost parallelism costs no time on a machine that has no cores to give to base's threads, and a
/// lock is seldom even contended there.
enum class HiddenLoss : std::uint8_t {
  none,
  /// It would not show.
  possible,
  /// It would not show, and head has fewer threads ready to run.
  likely,
};

[[nodiscard]] HiddenLoss lost_parallelism(std::span<const model::PairSamples> pairs,
                                          double threshold_pct);

}  // namespace rlbench::stats

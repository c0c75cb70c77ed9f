#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "lib/compare/samples.hpp"

namespace rlbench::compare {

struct MemoryGate {
  double threshold_pct = 10;
  /// A smaller change of the peak never counts, whatever its share.
  double floor_bytes = 2 << 20;
};

/// Steady growth per round: the lesser of the slopes over the two halves, so that a single jump
/// or a buffer that fills and stays full counts for nothing.
[[nodiscard]] double growth_per_round(std::span<const std::int64_t> private_bytes);

/// The median over the pairs in which that side took part.
[[nodiscard]] std::int64_t typical_peak(std::span<const PairSamples> pairs, Side side);

/// The same on the GPUs; nothing unless the benchmark reported it.
[[nodiscard]] std::optional<std::int64_t> typical_device_peak(std::span<const PairSamples> pairs,
                                                              Side side);

/// Needs one pair, and is inconclusive from fewer than the rule's first look.
[[nodiscard]] MemoryRow judge_memory(std::span<const PairSamples> pairs, const MemoryGate& gate);

}  // namespace rlbench::compare

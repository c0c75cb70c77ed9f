#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "lib/config/policy.hpp"
#include "lib/model/samples.hpp"

namespace rlbench::verdict {

/// Whether memory that goes from `base` bytes to `head` changes by more than the limit.
[[nodiscard]] bool beyond(const config::MemoryLimit& limit, double base, double head);

/// Steady growth per round: the lesser of the slopes over the two halves, so that a single jump
/// or a buffer that fills and stays full counts for nothing.
[[nodiscard]] double growth_per_round(std::span<const std::int64_t> private_bytes);

/// One side's peak memory: the median over the pairs in which it took part.
[[nodiscard]] std::int64_t typical_peak(std::span<const model::PairSamples> pairs, Side side);

/// The same on the GPUs; nothing unless the benchmark reported it.
[[nodiscard]] std::optional<std::int64_t> typical_device_peak(
    std::span<const model::PairSamples> pairs, Side side);

/// Judges memory from one pair or more. It is inconclusive before the rule's first checkpoint.
[[nodiscard]] model::MemoryRow judge_memory(std::span<const model::PairSamples> pairs,
                                            const config::MemoryLimit& limit);

}  // namespace rlbench::verdict

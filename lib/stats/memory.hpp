#pragma once

// What the memory figures of pairs show. verdict/memory.hpp makes a verdict of it.

#include <cstdint>
#include <span>

#include "lib/model/samples.hpp"

namespace rlbench::stats {

/// Whether memory that goes from `base` bytes to `head` changes by more than the limit.
[[nodiscard]] bool beyond(const model::MemoryLimit& limit, double base, double head);

/// The limit that growth_of must exceed to be a leak.
[[nodiscard]] model::MemoryLimit leak_limit(const model::MemoryLimit& limit);

/// Steady growth per round: the lesser of the slopes over the two halves, so that a single jump
/// or a buffer that fills and stays full counts for nothing.
[[nodiscard]] double growth_per_round(std::span<const std::int64_t> private_bytes);

/// A side's growth over as many calls as a round of head makes, or a speed-up would make an old
/// leak look new.
[[nodiscard]] double growth_of(const model::PairSamples& pair, Side side);

/// Whether the pair shows a change of the peak, or a leak on head. Only a long pair can show a
/// leak.
[[nodiscard]] bool memory_differs(const model::PairSamples& pair, const model::MemoryLimit& limit);

/// A claim must hold in this share of the pairs, so one odd process neither makes nor hides it.
inline constexpr double memory_agreement = 0.8;

/// Whether most pairs show a higher peak on head, or most of the long ones a leak.
[[nodiscard]] bool memory_looks_worse(std::span<const model::PairSamples> pairs,
                                      const model::MemoryLimit& limit);

/// Whether the pairs are too few to claim a change in memory, and do not rule such a claim out.
[[nodiscard]] bool memory_needs_more_pairs(std::span<const model::PairSamples> pairs,
                                           const model::MemoryLimit& limit);

}  // namespace rlbench::stats

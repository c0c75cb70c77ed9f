#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "lib/model/comparison.hpp"
#include "lib/model/samples.hpp"

namespace rlbench::verdict {

/// One side's peak memory: the median over the pairs in which it took part. Of pairs from passes it
/// is the least, which holds the least of what other benchmarks left.
[[nodiscard]] std::int64_t typical_peak(std::span<const model::PairSamples> pairs, Side side);

/// The same on the GPUs; nothing unless the benchmark reported it.
[[nodiscard]] std::optional<std::int64_t> typical_device_peak(
    std::span<const model::PairSamples> pairs, Side side);

/// Judges memory from one pair or more. It is inconclusive before the rule's first checkpoint, and
/// pairs from passes make no claim.
[[nodiscard]] model::MemoryRow judge_memory(std::span<const model::PairSamples> pairs,
                                            const model::MemoryLimit& limit);

}  // namespace rlbench::verdict

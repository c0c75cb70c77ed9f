#pragma once

// Whether the sides of a benchmark computed the same thing.

#include <span>

#include "lib/model/samples.hpp"

namespace rlbench::stats {

/// Whether both sides gave a digest of the same work.
[[nodiscard]] bool has_digests(const model::PairSamples& pair);

/// The first pair in which those differ; null if there is none.
[[nodiscard]] const model::PairSamples* first_with_other_results(
    std::span<const model::PairSamples> pairs);

}  // namespace rlbench::stats

#pragma once

#include <cstdint>
#include <random>

#include "lib/compare/trial.hpp"
#include "lib/profile/ledger.hpp"
#include "lib/profile/sampler.hpp"

namespace rlbench::profile {

struct SampledPair {
  /// When the sides do different amounts of work in a call, base's is scaled to head's.
  compare::Sides<Tally> sides;
  std::int64_t lost_samples = 0;
};

/// Runs one more pair of a judged trial, exactly as for timing but under perf, so that the sides
/// take short turns and the machine's drift falls on both. Throws Dropout and Error.
[[nodiscard]] SampledPair sample_pair(const compare::Trial& trial, const Event& event,
                                      const suite::Conditions& conditions,
                                      compare::Knowledge& knowledge, std::mt19937_64& random);

}  // namespace rlbench::profile

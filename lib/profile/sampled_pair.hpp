#pragma once

#include <cstdint>

#include "lib/measure/benchmark.hpp"
#include "lib/profile/accumulator.hpp"
#include "lib/profile/sampler.hpp"

namespace rlbench::profile {

struct SampledPair {
  /// Each side's samples. When the work in a call differs, base's are scaled to head's.
  Sides<SideCounts> sides;
  std::int64_t lost_samples = 0;
};

/// Runs one more pair of a judged measurement, exactly as for timing but under perf, so that the
/// sides take short turns and the machine's drift falls on both. Throws Dropout and Error.
[[nodiscard]] SampledPair sample_pair(const measure::BenchmarkMeasurement& measurement,
                                      const PerfEvent& event, const suite::RunOptions& options,
                                      measure::PairSetup& setup, measure::Machine& machine);

}  // namespace rlbench::profile

#pragma once

// In: a Comparison, and the measurements that it was judged from. Out: for each regression, the
// functions whose time grew, from further pairs that run under perf.

#include <span>

#include "lib/measure/benchmark.hpp"
#include "lib/model/comparison.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::profile {

/// Gives each row that regressed in speed a profile, the worst first. Whatever goes wrong, an
/// interrupt included, becomes a warning of the comparison and changes nothing else in it.
void add_profiles(model::Comparison& comparison,
                  std::span<const measure::BenchmarkMeasurement> measurements,
                  const suite::RunOptions& options, progress::Progress& progress);

}  // namespace rlbench::profile

#pragma once

#include "lib/model/comparison.hpp"
#include "lib/model/samples.hpp"

namespace rlbench::verdict {

/// Says in `row` whether the benchmark's results changed, where, and which of its conditions moved.
void judge_results(const model::BenchmarkSamples& samples, model::Row& row);

}  // namespace rlbench::verdict

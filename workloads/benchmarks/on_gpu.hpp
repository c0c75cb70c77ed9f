#pragma once

// The GPU versions of the replay and value benchmarks. Each function uploads the benchmark's data,
// untimed, sets the digest and measures the call.

#include <cstdint>
#include <memory>
#include <rlbench/harness.hpp>
#include <span>
#include <string_view>

#include "workloads/record/record.hpp"
#include "workloads/replay/priorities.hpp"
#include "workloads/replay/sampler.hpp"
#include "workloads/value/estimators.hpp"

namespace rlbench::benchmarks::gpu {

struct Priorities {
  std::span<const float> values;
  replay::Prioritization settings;
};

/// Times gathering `count` of `frames` on the GPU, from slots that `sampler` chooses on the host.
void measure_samples(State& state, const Record& frames, std::unique_ptr<replay::Sampler> sampler,
                     std::int64_t count);

/// Times drawing slots and weights, and gathering those slots of `frames`, which may have no
/// fields.
void measure_draws(State& state, const Priorities& priorities, const Record& frames,
                   std::int64_t count);

void measure_updates(State& state, const Priorities& priorities,
                     std::span<const std::int64_t> indices, std::span<const float> values);

/// Times `estimator`, which is "gae", "td0" or "td_lambda".
void measure_estimates(State& state, const value::Steps<float>& steps, std::string_view estimator,
                       const value::Discount& discount);

void measure_padding(State& state, const Record& cat);

}  // namespace rlbench::benchmarks::gpu

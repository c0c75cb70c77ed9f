#pragma once

#include <cstdint>

#include "workloads/envs/env_batch.hpp"
#include "workloads/envs/policy.hpp"
#include "workloads/record/record.hpp"

namespace rlbench::envs {

/// Resets the environments, then records up to `steps` transitions of each: [T] or [N, T].
[[nodiscard]] Record rollout(EnvBatch& envs, Policy& policy, std::int64_t steps,
                             OnDone on_done = OnDone::stop);

}  // namespace rlbench::envs

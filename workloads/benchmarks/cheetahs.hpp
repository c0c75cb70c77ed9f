#pragma once

#include <cstdint>
#include <memory>

#include "workloads/envs/cheetah_run.hpp"
#include "workloads/envs/step_counter.hpp"

namespace rlbench::benchmarks {

inline constexpr std::int64_t short_episode = 50;

inline std::unique_ptr<envs::Env> cheetah() { return std::make_unique<envs::CheetahRun>(); }

/// A cheetah with short episodes. Four in five of its physics steps are spent settling after
/// resets.
inline std::unique_ptr<envs::Env> short_episode_cheetah() {
  return std::make_unique<envs::StepCounter>(cheetah(), short_episode);
}

}  // namespace rlbench::benchmarks

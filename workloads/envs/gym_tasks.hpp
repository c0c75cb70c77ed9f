#pragma once

#include <memory>
#include <string_view>

#include "workloads/envs/physics_env.hpp"

namespace rlbench::envs {

/// Makes version 5 of one of Gymnasium's tasks, with its default settings: "HalfCheetah", "Hopper",
/// "Walker2d", "Ant" or "Humanoid". Each observes one vector, "observation".
[[nodiscard]] std::unique_ptr<PhysicsEnv> make_gym_task(std::string_view name);

}  // namespace rlbench::envs

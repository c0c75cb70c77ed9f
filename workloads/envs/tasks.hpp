#pragma once

#include <memory>
#include <string_view>

#include "workloads/envs/control_env.hpp"

namespace rlbench::envs {

/// Makes the task called `name`: "cheetah-run", "walker-walk", "humanoid-walk" or
/// "cartpole-swingup".
[[nodiscard]] std::unique_ptr<ControlEnv> make_task(std::string_view name);

}  // namespace rlbench::envs

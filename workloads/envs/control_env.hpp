#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "workloads/envs/physics_env.hpp"

namespace rlbench::envs {

/// The base class of dm_control's tasks. A task adds its initial state, observations and reward.
/// Episodes never terminate. The model's sensors are off.
class ControlEnv : public PhysicsEnv {
 protected:
  ControlEnv(std::string_view model, int substeps, std::vector<Field> observations)
      : PhysicsEnv(physics::Physics(model)), substeps_(substeps) {
    physics().skip_extras();
    set_observations(std::move(observations));
  }

 private:
  [[nodiscard]] virtual double reward() const = 0;

  Outcome simulate(physics::Physics& physics) final {
    physics.advance(substeps_);
    return {.reward = reward()};
  }

  int substeps_;
};

}  // namespace rlbench::envs

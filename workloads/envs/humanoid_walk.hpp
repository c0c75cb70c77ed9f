#pragma once

#include <array>

#include "workloads/envs/control_env.hpp"

namespace rlbench::envs {

/// dm_control's humanoid-walk. Observes "joint_angles" [21], "head_height" [1], "extremities" [12],
/// "torso_vertical" [3], "com_velocity" [3] and "velocity" [27], and takes 21 actions.
class HumanoidWalk final : public ControlEnv {
 public:
  HumanoidWalk();

  void observe(Observation out) const override;

 private:
  void draw_state(physics::Physics& physics, Random& random) const override;
  [[nodiscard]] double reward() const override;

  physics::Body torso_;
  physics::Body head_;
  std::array<physics::Body, 4> extremities_;
};

}  // namespace rlbench::envs

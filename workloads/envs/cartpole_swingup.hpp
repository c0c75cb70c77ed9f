#pragma once

#include "workloads/envs/control_env.hpp"

namespace rlbench::envs {

/// dm_control's cartpole-swingup. Observes "position" [3] and "velocity" [2], and takes 1 action.
class CartpoleSwingup final : public ControlEnv {
 public:
  CartpoleSwingup();

  void observe(Observation out) const override;

 private:
  void draw_state(physics::Physics& physics, Random& random) const override;
  [[nodiscard]] double reward() const override;

  physics::Body pole_;
};

}  // namespace rlbench::envs

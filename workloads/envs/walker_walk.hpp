#pragma once

#include "workloads/envs/control_env.hpp"

namespace rlbench::envs {

/// dm_control's walker-walk. Observes "orientations" [14], "height" [1] and "velocity" [9], and
/// takes 6 actions.
class WalkerWalk final : public ControlEnv {
 public:
  WalkerWalk();

  void observe(Observation out) const override;

 private:
  void draw_state(physics::Physics& physics, Random& random) const override;
  [[nodiscard]] double reward() const override;

  physics::Body torso_;
};

}  // namespace rlbench::envs

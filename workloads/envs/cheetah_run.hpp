#pragma once

#include "workloads/envs/control_env.hpp"

namespace rlbench::envs {

/// dm_control's cheetah-run. Observes "position" [8] and "velocity" [9], and takes 6 actions.
class CheetahRun final : public ControlEnv {
 public:
  CheetahRun();

  void observe(Observation out) const override;

 private:
  void draw_state(physics::Physics& physics, Random& random) const override;
  void settle(physics::Physics& physics) const override;
  [[nodiscard]] double reward() const override;
};

}  // namespace rlbench::envs

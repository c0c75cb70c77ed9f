#pragma once

#include <filesystem>

#include "workloads/envs/physics_env.hpp"

namespace rlbench::envs {

/// An environment made from an MJCF file. It observes "position" and "velocity", and gives no
/// reward. Episodes start in the model's first keyframe, or else in its default pose.
class FileEnv final : public PhysicsEnv {
 public:
  /// An action is held for `substeps` of the model's time steps.
  explicit FileEnv(const std::filesystem::path& file, int substeps = 1);

  void observe(Observation out) const override;

 private:
  void draw_state(physics::Physics& physics, Random& random) const override;
  Outcome simulate(physics::Physics& physics) override;

  int substeps_;
};

}  // namespace rlbench::envs

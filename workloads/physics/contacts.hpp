#pragma once

#include <mujoco/mujoco.h>

#include <vector>

namespace rlbench::physics {

/// Gives the contacts that mj_collision would, in less time, for a model of a few capsules and a
/// plane that have the same softness and no margins. It tests each pair that can touch, and needs
/// no search.
class ContactFinder {
 public:
  /// Copies what it needs, so it knows nothing of later changes to the model.
  explicit ContactFinder(const mjModel& model);

  /// mj_makeConstraint must follow.
  void find(const mjModel& model, mjData& data) const;

 private:
  /// For each pair, all of its contact that does not depend on the pose.
  std::vector<mjContact> pairs_;
};

}  // namespace rlbench::physics

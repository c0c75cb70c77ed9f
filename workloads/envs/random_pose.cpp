#include "workloads/envs/random_pose.hpp"

#include <numbers>
#include <span>
#include <utility>

namespace rlbench::envs {

void draw_pose(physics::Physics& physics, Random& random) {
  const mjModel& model = std::as_const(physics).model();
  for (mjtSize joint = 0; joint < model.njnt; ++joint) {
    double* position = physics.data().qpos + model.jnt_qposadr[joint];
    if (model.jnt_limited[joint]) {
      *position = random.uniform(model.jnt_range[2 * joint], model.jnt_range[(2 * joint) + 1]);
    } else if (model.jnt_type[joint] == mjJNT_HINGE) {
      *position = random.uniform(-std::numbers::pi, std::numbers::pi);
    } else if (model.jnt_type[joint] == mjJNT_FREE) {
      // Not uniform over rotations, but it is dm_control's draw.
      const std::span quaternion(position + 3, 4);
      for (double& part : quaternion) {
        part = random.uniform(0, 1);
      }
      mju_normalize4(quaternion.data());
    }
  }
}

}  // namespace rlbench::envs

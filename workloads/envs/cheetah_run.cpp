#include "workloads/envs/cheetah_run.hpp"

#include <algorithm>
#include <utility>

namespace rlbench::envs {
namespace {

constexpr int settling_steps = 200;
constexpr double full_reward_speed = 10;  // Metres per second.

}  // namespace

CheetahRun::CheetahRun()
    : ControlEnv("cheetah", /*substeps=*/1,
                 {{.key = "position", .shape = {8}}, {.key = "velocity", .shape = {9}}}) {}

void CheetahRun::observe(Observation out) const {
  // The first coordinate, the distance run, is not observed.
  std::ranges::copy(physics().qpos().subspan(1), out.field<double>(0).begin());
  std::ranges::copy(physics().qvel(), out.field<double>(1).begin());
}

void CheetahRun::draw_state(physics::Physics& physics, Random& random) const {
  const mjModel& model = std::as_const(physics).model();
  for (mjtSize joint = 0; joint < model.njnt; ++joint) {
    if (model.jnt_limited[joint]) {
      physics.data().qpos[model.jnt_qposadr[joint]] =
          random.uniform(model.jnt_range[2 * joint], model.jnt_range[(2 * joint) + 1]);
    }
  }
}

void CheetahRun::settle(physics::Physics& physics) const {
  // As in dm_control no forward pass comes first, so the first step has the default pose's forces.
  physics.advance_as_computed(settling_steps);
  physics.data().time = 0;
}

double CheetahRun::reward() const {
  return std::clamp(physics().centre_velocity()[0] / full_reward_speed, 0.0, 1.0);
}

}  // namespace rlbench::envs

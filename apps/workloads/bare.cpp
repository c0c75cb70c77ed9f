// The yardstick for envs::test_simple: the same reset and steps on MuJoCo alone, recording nothing.

#include <mujoco/mujoco.h>

#include <rlbench/harness.hpp>
#include <span>

#include "workloads/envs/random.hpp"
#include "workloads/physics/physics.hpp"

namespace rlbench {
namespace {

constexpr int settling_steps = 200;
constexpr int steps = 1000;

void reset(const mjModel* model, mjData* data, envs::Random random) {
  mj_resetData(model, data);
  mj_forward(model, data);
  for (mjtSize joint = 0; joint < model->njnt; ++joint) {
    if (model->jnt_limited[joint]) {
      data->qpos[model->jnt_qposadr[joint]] =
          random.uniform(model->jnt_range[2 * joint], model->jnt_range[(2 * joint) + 1]);
    }
  }
  mj_step2(model, data);
  for (int step = 1; step < settling_steps; ++step) {
    mj_step(model, data);
  }
  mj_forward(model, data);
}

const Benchmark simple({.group = "bare", .name = "test_simple"}, [](State& state) {
  physics::Physics physics("cheetah");
  const mjModel* model = &physics.model();
  mjData* data = &physics.data();
  state.set_items(steps, "frames");
  state.measure([&] {
    // The seeds that test_simple gives its environment and its policy, hence the same contacts.
    reset(model, data, envs::Random(state.seed()));
    envs::Random random(envs::next_seed(state.seed()));
    for (int step = 0; step < steps; ++step) {
      for (double& control : physics.ctrl()) {
        control = random.uniform(-1, 1);
      }
      mj_step(model, data);
    }
  });
});

}  // namespace
}  // namespace rlbench

#include "workloads/physics/physics.hpp"

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <filesystem>
#include <span>
#include <vector>

namespace rlbench::physics {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("advancing equals that many calls of mj_step, under either integrator") {
  const char* name = GENERATE("cheetah", "walker", "humanoid", "cartpole");
  Physics ours(name);
  Physics plain(name);
  ours.ctrl()[0] = plain.ctrl()[0] = 0.5;
  ours.advance(1);
  ours.advance(4);
  for (int step = 0; step < 5; ++step) {
    mj_step(&plain.model(), &plain.data());
  }
  CHECK(ours.data().time == Catch::Approx(5 * ours.model().opt.timestep));
  CHECK(std::vector(std::from_range, ours.qpos()) == std::vector(std::from_range, plain.qpos()));
}

TEST_CASE("a forward pass has the actuators off, and leaves them on") {
  Physics physics("cheetah");
  physics.ctrl()[0] = 1;
  physics.forward();
  CHECK(physics.data().actuator_force[0] == 0);
  physics.advance(1);
  CHECK(physics.data().actuator_force[0] == 1);
}

TEST_CASE("a diverged simulation is an error that a reset clears, and leaves no log file") {
  Physics physics("cheetah");
  physics.qvel()[0] = NAN;
  CHECK_THROWS_WITH(physics.advance(3), ContainsSubstring("cheetah simulation diverged"));
  CHECK_FALSE(std::filesystem::exists("MUJOCO_LOG.TXT"));
  physics.reset();
  CHECK_NOTHROW(physics.advance(3));
}

TEST_CASE("MuJoCo's fatal errors are thrown, every time") {
  Physics physics("cheetah");
  physics.model().opt.integrator = -1;
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_THROWS_WITH(physics.advance(2), ContainsSubstring("integrator"));
    physics.reset();
  }
}

TEST_CASE("skipping the extras changes no bit of the motion, and the velocity needs no sensor") {
  for (const char* model : {"cheetah", "walker", "humanoid"}) {
    CAPTURE(model);
    Physics plain(model);
    Physics lean(model);
    lean.skip_extras();
    double phase = 0;
    for (int step = 0; step < 2000; ++step) {
      std::ranges::generate(plain.ctrl(), [&] { return std::sin(phase += 1.1); });
      std::ranges::copy(plain.ctrl(), lean.ctrl().begin());
      plain.advance(1);
      lean.advance(1);
      const auto velocity = lean.centre_velocity();
      REQUIRE(mju_dist3(velocity.data(), plain.sensor("torso_subtreelinvel").data()) < 1e-12);
    }
    CHECK(std::ranges::equal(lean.qpos(), plain.qpos()));
  }
}

TEST_CASE("an edit of the model acts as it does in MuJoCo, from the next step on") {
  using Edit = void (*)(mjModel&);
  const Edit edit = GENERATE(
      Edit([](mjModel& model) {
        mju_scl(model.geom_friction, model.geom_friction, 0.1, static_cast<int>(3 * model.ngeom));
      }),
      Edit([](mjModel& model) { model.geom_solref[0] = 0.1; }),
      Edit([](mjModel& model) { model.geom_margin[0] = 0.05; }),
      Edit([](mjModel& model) { model.geom_condim[0] = 6; }),
      Edit([](mjModel& model) { model.geom_contype[0] = model.geom_conaffinity[0] = 0; }),
      Edit([](mjModel& model) { model.body_mass[2] *= 2; }));
  const char* name = GENERATE("cheetah", "walker");
  Physics ours(name);
  Physics unedited(name);
  ours.skip_extras();
  const Model model = load_model(name);
  const std::unique_ptr<mjData, void (*)(mjData*)> data(mj_makeData(model.get()), mj_deleteData);
  for (int step = 0; step < 400; ++step) {
    if (step == 200) {
      edit(ours.model());
      edit(*model);
    }
    ours.ctrl()[0] = unedited.ctrl()[0] = data->ctrl[0] = std::sin(step * 0.1);
    ours.advance(1);
    unedited.advance(1);
    mj_step(model.get(), data.get());
  }
  CHECK(std::ranges::equal(ours.qpos(), std::span(data->qpos, ours.qpos().size())));
  CHECK_FALSE(std::ranges::equal(ours.qpos(), unedited.qpos()));
  CHECK(std::as_const(ours).model().opt.disableflags == model->opt.disableflags);
}

TEST_CASE("an unknown model or sensor is named in the error") {
  CHECK_THROWS_WITH(Physics("cheeta"), ContainsSubstring("'cheeta'"));
  CHECK_THROWS_WITH(Physics("cheetah").sensor("nose"), ContainsSubstring("'nose'"));
}

}  // namespace
}  // namespace rlbench::physics

#include "workloads/envs/tasks.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <numbers>
#include <vector>

#include "lib/error/error.hpp"
#include "workloads/envs/gym_tasks.hpp"

namespace rlbench::envs {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("every task's seed decides its first state, and resets differ") {
  const auto task = make_task(GENERATE("walker-walk", "humanoid-walk", "cartpole-swingup"));
  const auto next_pose = [&] {
    (*task).reset();
    return std::vector<double>(std::from_range, task->physics().qpos());
  };
  task->seed(1);
  const auto first = next_pose();
  CHECK(next_pose() != first);
  task->seed(1);
  CHECK(next_pose() == first);
}

TEST_CASE("the cheetah and the walker keep their short steps through resets and steps") {
  const auto task = make_task(GENERATE("cheetah-run", "walker-walk"));
  (*task).reset();
  task->step(std::vector<double>(task->spec().actions.size()));
  CHECK(task->physics().takes_short_steps());
}

TEST_CASE("Gymnasium's tasks start near their default pose, with its spread") {
  const auto [name, bound, velocity_spread] = GENERATE(
      std::tuple("HalfCheetah", 0.1, 0.1), std::tuple("Hopper", 0.005, 0.005 / std::numbers::sqrt3),
      std::tuple("Walker2d", 0.005, 0.005 / std::numbers::sqrt3), std::tuple("Ant", 0.1, 0.1),
      std::tuple("Humanoid", 0.01, 0.01 / std::numbers::sqrt3));
  const auto task = make_gym_task(name);
  const auto& physics = std::as_const(*task).physics();
  constexpr int episodes = 1000;
  double furthest = 0;
  double squares = 0;
  for (int episode = 0; episode < episodes; ++episode) {
    (*task).reset();
    furthest = std::max(furthest, std::abs(physics.qpos()[1] - physics.model().qpos0[1]));
    squares += std::pow(physics.qvel()[1], 2);
  }
  CHECK((furthest > 0.98 * bound && furthest <= bound));
  CHECK(std::abs((std::sqrt(squares / episodes) / velocity_spread) - 1) < 0.1);
}

TEST_CASE("a walker starts where it stands, turned any way, with its joints in range") {
  const auto walker = make_task("walker-walk");
  const mjModel& model = walker->physics().model();
  double most_turned = 0;
  for (int episode = 0; episode < 100; ++episode) {
    (*walker).reset();
    const auto qpos = walker->physics().qpos();
    REQUIRE((qpos[0] == 0 && qpos[1] == 0));
    most_turned = std::max(most_turned, std::abs(qpos[2]));
    for (std::size_t joint = 3; joint < qpos.size(); ++joint) {
      REQUIRE(qpos[joint] > model.jnt_range[2 * joint]);
      REQUIRE(qpos[joint] < model.jnt_range[(2 * joint) + 1]);
    }
  }
  CHECK(most_turned > 3);
  CHECK(most_turned <= std::numbers::pi);
}

TEST_CASE("a humanoid starts touching nothing, with a drawn unit quaternion") {
  const auto humanoid = make_task("humanoid-walk");
  for (int episode = 0; episode < 50; ++episode) {
    (*humanoid).reset();
    const auto quaternion = humanoid->physics().qpos().subspan(3, 4);
    REQUIRE(humanoid->physics().data().ncon == 0);
    REQUIRE(std::abs(mju_norm(quaternion.data(), 4) - 1) < 1e-12);
    REQUIRE(std::ranges::min(quaternion) > 0);
  }
}

TEST_CASE("a cartpole starts hanging down, with a spread of 0.01") {
  const auto cartpole = make_task("cartpole-swingup");
  constexpr int episodes = 1000;
  std::vector<double> squares(4);
  for (int episode = 0; episode < episodes; ++episode) {
    (*cartpole).reset();
    const auto& physics = cartpole->physics();
    squares[0] += std::pow(physics.qpos()[0], 2);
    squares[1] += std::pow(physics.qpos()[1] - std::numbers::pi, 2);
    squares[2] += std::pow(physics.qvel()[0], 2);
    squares[3] += std::pow(physics.qvel()[1], 2);
  }
  for (const double sum : squares) {
    CHECK(std::abs(std::sqrt(sum / episodes) - 0.01) < 0.001);
  }
}

TEST_CASE("a mistyped task names itself and the nearest one") {
  try {
    const auto task = make_task("walker_walk");
    FAIL("it was made");
  } catch (const Error& error) {
    CHECK_THAT(error.what(), ContainsSubstring("'walker_walk'"));
    CHECK_THAT(error.hint(), ContainsSubstring("'walker-walk'"));
  }
}

}  // namespace
}  // namespace rlbench::envs

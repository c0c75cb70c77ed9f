#include "workloads/envs/file_env.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>

#include "lib/files/files.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"

namespace rlbench::envs {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("an MJCF file with an include is an environment that starts in its keyframe") {
  const files::TemporaryDirectory folder;
  std::ofstream(folder.path() / "arm.xml") << R"(<mujocoinclude><worldbody><body>
    <joint name="a" axis="0 1 0"/><geom size=".1" pos=".3 0 0"/>
    <body><joint name="b" type="slide"/><geom size=".1"/></body></body></worldbody></mujocoinclude>)";
  std::ofstream(folder.path() / "robot.xml") << R"(<mujoco><include file="arm.xml"/>
    <actuator><motor joint="a" ctrlrange="2 3"/><motor joint="b"/></actuator>
    <keyframe><key qpos="0.5 0.25"/></keyframe></mujoco>)";
  auto env = std::make_unique<FileEnv>(folder.path() / "robot.xml", 5);
  const mjData& data = env->physics().data();
  CHECK(env->spec().actions == std::vector<Bounds>{{.low = 2, .high = 3}, {.low = -1, .high = 1}});

  auto batch = EnvBatch::single(std::move(env));
  RandomPolicy policy(batch.spec());
  const Record record = rollout(batch, policy, 10);
  CHECK(record.values<double>("position")[0] == 0.5);
  CHECK(record.values<double>("position")[1] == 0.25);
  CHECK(record.values<double>("next.velocity").back() == data.qvel[1]);
  CHECK(std::abs(data.time - 0.1) < 1e-12);
}

TEST_CASE("a file that is missing or wrong gives its path and MuJoCo's message") {
  const files::TemporaryDirectory folder;
  const auto file = folder.path() / "robot.xml";
  CHECK_THROWS_WITH(FileEnv(file), ContainsSubstring(file.string()));
  std::ofstream(file) << "<mujoco><worldbody><gem/></worldbody></mujoco>";
  CHECK_THROWS_WITH(FileEnv(file), ContainsSubstring("gem"));
}

}  // namespace
}  // namespace rlbench::envs

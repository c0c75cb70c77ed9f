#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "workloads/envs/frames.hpp"
#include "workloads/envs/gym_tasks.hpp"
#include "workloads/envs/tasks.hpp"

namespace rlbench::envs {
namespace {

using Json = nlohmann::json;
using Numbers = std::vector<double>;

constexpr double tolerance = 1e-9;

Json read_episodes(const std::string& path) {
  std::ifstream file(path);
  if (!file) {
    FAIL("cannot read " << path);
  }
  return Json::parse(file).at("episodes");
}

void require_observation(const Env& env, const Json& expected) {
  const Record record = make_transitions(env.spec(), {1});
  const Frames frames(record, env.spec(), {.steps = 1});
  env.observe(frames.observation(0, 0));
  REQUIRE(expected.size() == env.spec().observations.size());
  for (const Field& field : env.spec().observations) {
    const auto ours = record.values<double>(field.key);
    const auto theirs = expected.at(field.key).get<Numbers>();
    REQUIRE(ours.size() == theirs.size());
    for (std::size_t index = 0; index < ours.size(); ++index) {
      CAPTURE(field.key, index);
      REQUIRE(std::abs(ours[index] - theirs[index]) <= tolerance);
    }
  }
}

void require_episode(PhysicsEnv& env, const Json& episode) {
  env.reset_to(episode.at("qpos").get<Numbers>(), episode.at("qvel").get<Numbers>());
  require_observation(env, episode.at("reset_observation"));
  const Json& steps = episode.at("steps");
  for (std::size_t step = 0; step < steps.size(); ++step) {
    CAPTURE(step);
    const Outcome outcome = env.step(steps[step].at("action").get<Numbers>());
    require_observation(env, steps[step].at("observation"));
    REQUIRE(std::abs(outcome.reward - steps[step].at("reward").get<double>()) <= tolerance);
    REQUIRE(outcome.terminated == steps[step].value("terminated", false));
  }
}

void require_parity(const Json& episodes, const auto& make) {
  REQUIRE_FALSE(episodes.empty());
  // One environment serves all episodes of its task, so that a reset must leave nothing behind.
  std::map<std::string, std::unique_ptr<PhysicsEnv>> tasks;
  for (std::size_t index = 0; index < episodes.size(); ++index) {
    const auto task = episodes[index].at("task").get<std::string>();
    CAPTURE(task, index);
    require_episode(*tasks.try_emplace(task, make(task)).first->second, episodes[index]);
  }
}

TEST_CASE("every task has parity with the episodes recorded from dm_control") {
  const char* chosen = std::getenv("RLBENCH_TRAJECTORIES");  // NOLINT(concurrency-mt-unsafe)
  require_parity(read_episodes(chosen != nullptr && *chosen != '\0' ? chosen
                                                                    : RLBENCH_TEST_DIR
                                   "/workloads/envs/dm_control.json"),
                 make_task);
}

TEST_CASE("every task has parity with the episodes recorded from Gymnasium, to their ends") {
  require_parity(read_episodes(RLBENCH_TEST_DIR "/workloads/envs/gymnasium.json"), make_gym_task);
}

}  // namespace
}  // namespace rlbench::envs

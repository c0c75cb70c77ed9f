#include "workloads/envs/rollout.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>
#include <string>

#include "lib/error/error.hpp"
#include "test/workloads/toy_env.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/step_counter.hpp"

namespace rlbench::envs {
namespace {

using test::flags;
using test::Integers;
using test::integers;
using test::toy_env;
using test::toy_envs;

Record random_rollout(EnvBatch batch, std::int64_t steps, OnDone on_done = OnDone::reset) {
  RandomPolicy policy(batch.spec());
  return rollout(batch, policy, steps, on_done);
}

EnvBatch counted(std::int64_t length, std::int64_t max_steps) {
  return EnvBatch::single(std::make_unique<StepCounter>(toy_env({.length = length}), max_steps));
}

TEST_CASE("a transition has observations and flags on both sides, and a reward only under next") {
  const Record record = random_rollout(EnvBatch::single(toy_env()), 4);
  std::set<std::string> keys;
  for (const Field& field : record.fields()) {
    keys.insert(field.key);
    CHECK(field.shape == Shape{1});
  }
  CHECK(keys == std::set<std::string>{"action", "clock", "done", "terminated", "truncated",
                                      "next.clock", "next.reward", "next.done", "next.terminated",
                                      "next.truncated"});
  CHECK(record.shape() == Shape{4});
  CHECK(std::ranges::equal(record.values<double>("next.reward"), record.values<double>("action")));
}

TEST_CASE("only the finished environment resets, and its reset takes no frame") {
  const auto make = GENERATE(&EnvBatch::serial, &EnvBatch::parallel);
  const Record record = random_rollout(make(toy_envs({{.length = 2}, {.length = 3}}), 2), 5);
  CHECK(record.shape() == Shape{2, 5});
  CHECK(integers(record, "clock") == Integers{0, 1, 100, 101, 200, 0, 1, 2, 100, 101});
  CHECK(integers(record, "next.clock") == Integers{1, 2, 101, 102, 201, 1, 2, 3, 101, 102});
  CHECK(flags(record, "next.done") == Integers{0, 1, 0, 1, 0, 0, 0, 1, 0, 0});
  CHECK(flags(record, "next.terminated") == flags(record, "next.done"));
  for (const char* key : {"next.truncated", "done", "terminated", "truncated"}) {
    CHECK(flags(record, key) == Integers(10));
  }
}

TEST_CASE("a breaking rollout ends with the first transition at which any environment is done") {
  const auto make = GENERATE(&EnvBatch::serial, &EnvBatch::parallel);
  const Record record =
      random_rollout(make(toy_envs({{.length = 9}, {.length = 3}}), 2), 20, OnDone::stop);
  CHECK(record.shape() == Shape{2, 3});
  CHECK(integers(record, "next.clock") == Integers{1, 2, 3, 1, 2, 3});
  CHECK(flags(record, "next.done") == Integers{0, 0, 0, 0, 0, 1});
  CHECK(random_rollout(EnvBatch::single(toy_env()), 2, OnDone::stop).shape() == Shape{2});
}

TEST_CASE("a rollout begins with a reset, and none follows its last step") {
  int resets = 0;
  auto batch = EnvBatch::single(toy_env({.on_reset = [&] { ++resets; }}));
  RandomPolicy policy(batch.spec());
  CHECK(integers(rollout(batch, policy, 2), "clock") == Integers{0, 1});
  CHECK(integers(rollout(batch, policy, 3, OnDone::reset), "clock") == Integers{100, 101, 102});
  CHECK(resets == 2);
  CHECK(integers(rollout(batch, policy, 9), "clock") == Integers{200, 201, 202});
  CHECK(resets == 3);
}

TEST_CASE("the policy sees every environment's present observation before each step") {
  struct Echo : Policy {
    void act(const Frames& frames, std::size_t step) override {
      for (std::size_t env = 0; env < frames.window().envs; ++env) {
        const std::int64_t clock = frames.observation(env, step).field<std::int64_t>(0)[0];
        frames.action(env, step)[0] = static_cast<double>(clock);
      }
    }
  } echo;
  auto batch = EnvBatch::parallel(toy_envs({{.length = 2}, {.length = 3}, {.length = 7}}), 3);
  const Record record = rollout(batch, echo, 500, OnDone::reset);
  CHECK(integers<double>(record, "next.reward") == integers(record, "clock"));
}

TEST_CASE("random actions spread evenly over their bounds") {
  const Record record = random_rollout(EnvBatch::single(toy_env()), 30'000);
  const Integers floors = integers<double>(record, "action");
  CHECK(std::ranges::min(floors) == 2);
  CHECK(std::ranges::max(floors) == 4);
  for (const int floor : {2, 3, 4}) {
    CHECK(std::abs(std::ranges::count(floors, floor) - 10'000) < 400);  // Five standard deviations.
  }
}

TEST_CASE("StepCounter counts from 0, and truncates at its limit without terminating") {
  const Record record = random_rollout(counted(9, 2), 5);
  CHECK(integers(record, "step_count") == Integers{0, 1, 0, 1, 0});
  CHECK(integers(record, "next.step_count") == Integers{1, 2, 1, 2, 1});
  CHECK(integers(record, "clock") == Integers{0, 1, 100, 101, 200});
  CHECK(flags(record, "next.truncated") == Integers{0, 1, 0, 1, 0});
  CHECK(flags(record, "next.done") == Integers{0, 1, 0, 1, 0});
  CHECK(flags(record, "next.terminated") == Integers(5));
}

TEST_CASE("StepCounter leaves termination alone") {
  const Record early = random_rollout(counted(2, 3), 3);
  CHECK(integers(early, "step_count") == Integers{0, 1, 0});
  CHECK(flags(early, "next.truncated") == Integers(3));
  const Record together = random_rollout(counted(2, 2), 2);
  CHECK(flags(together, "next.terminated") == Integers{0, 1});
  CHECK(flags(together, "next.truncated") == Integers{0, 1});
}

TEST_CASE("sizes below 1, and environments that do not match, are errors") {
  CHECK_THROWS_AS(counted(3, 0), Error);
  CHECK_THROWS_AS(EnvBatch::serial(toy_envs({}), 0), Error);
  CHECK_THROWS_AS(EnvBatch::single(nullptr), Error);
  CHECK_THROWS_AS(random_rollout(EnvBatch::single(toy_env()), 0), Error);
  int made = 0;
  const auto unlike = [&] {
    return made++ == 0 ? toy_env() : std::make_unique<StepCounter>(toy_env(), 1);
  };
  CHECK_THROWS_AS(EnvBatch::parallel(unlike, 2), Error);
}

}  // namespace
}  // namespace rlbench::envs

#include "workloads/envs/cheetah_run.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "test/workloads/toy_env.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/envs/step_counter.hpp"

namespace rlbench::envs {
namespace {

using Catch::Matchers::ContainsSubstring;

std::unique_ptr<Env> cheetah() { return std::make_unique<CheetahRun>(); }

std::unique_ptr<Env> counted_cheetah() { return std::make_unique<StepCounter>(cheetah(), 50); }

Record seeded_rollout(EnvBatch& batch, std::uint64_t seed, std::int64_t steps) {
  RandomPolicy policy(batch.spec());
  policy.seed(batch.seed(seed));
  return rollout(batch, policy, steps, OnDone::reset);
}

TEST_CASE("a cheetah episode is truncated after 1000 steps and never terminates") {
  auto batch = EnvBatch::single(cheetah());
  const Record record = seeded_rollout(batch, 1, 2001);
  test::Integers expected(2001);
  expected[999] = expected[1999] = 1;
  CHECK(test::flags(record, "next.truncated") == expected);
  CHECK(test::flags(record, "next.done") == expected);
  CHECK(test::flags(record, "next.terminated") == test::Integers(2001));
}

TEST_CASE("a cheetah's reset draws the six limited joints in range, then settles at time 0") {
  CheetahRun drawn;
  drawn.seed(5);
  drawn.reset();
  CHECK(drawn.physics().data().time == 0);

  Random random(5);
  const double* ranges = drawn.physics().model().jnt_range;
  std::vector<double> qpos(9);
  for (std::size_t joint = 3; joint < 9; ++joint) {
    qpos[joint] = random.uniform(ranges[2 * joint], ranges[(2 * joint) + 1]);
  }
  CheetahRun given;
  given.reset_to(qpos, std::vector<double>(9));
  CHECK(std::ranges::equal(drawn.physics().qpos(), given.physics().qpos()));
}

TEST_CASE("serial and parallel rollouts are equal for the same seed") {
  const std::int64_t count = GENERATE(1, 3, 8);
  auto serial = EnvBatch::serial(counted_cheetah, count);
  auto parallel = EnvBatch::parallel(counted_cheetah, count);
  CHECK(parallel.threads() == std::min(parallel.size(), threads::allowed_cores().size()));
  const Record expected = seeded_rollout(serial, 7, 120);
  CHECK(expected.shape() == Shape{count, 120});
  CHECK(test::same_transitions(seeded_rollout(parallel, 7, 120), expected));
  CHECK_FALSE(test::same_transitions(seeded_rollout(parallel, 8, 120), expected));
  CHECK(test::same_transitions(seeded_rollout(parallel, 7, 120), expected));
}

TEST_CASE("the cheetahs of a batch start from different states") {
  auto batch = EnvBatch::serial(cheetah, 2);
  const Record record = seeded_rollout(batch, 0, 1);
  const auto positions = record.values<double>("position");
  CHECK_FALSE(std::ranges::equal(positions.first(8), positions.last(8)));
}

TEST_CASE("a cheetah that diverges in a parallel batch is an error, and the next rollout works") {
  struct Broken : Policy {
    void act(const Frames& frames, std::size_t step) override {
      std::ranges::fill(frames.action(0, step), 0);
      std::ranges::fill(frames.action(1, step), step == 5 ? NAN : 0);
    }
  } broken;
  const auto cores = threads::allowed_cores();
  auto batch = EnvBatch::parallel(cheetah, 2);
  const Record before = seeded_rollout(batch, 3, 10);
  CHECK_THROWS_WITH(rollout(batch, broken, 10), ContainsSubstring("diverged"));
  CHECK(threads::allowed_cores() == cores);
  CHECK(test::same_transitions(seeded_rollout(batch, 3, 10), before));
}

TEST_CASE("a cheetah refuses an action of the wrong size") {
  CHECK_THROWS_WITH(CheetahRun().step(std::vector<double>(5)), ContainsSubstring("has 5 values"));
}

}  // namespace
}  // namespace rlbench::envs

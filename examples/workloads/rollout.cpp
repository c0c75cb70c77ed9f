#include "workloads/envs/rollout.hpp"

#include <cstdint>
#include <rlbench/harness.hpp>

#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/tasks.hpp"

namespace {

namespace envs = rlbench::envs;

const rlbench::Benchmark walk({.group = "walker", .name = "test_walk"}, [](rlbench::State& state) {
  constexpr std::int64_t steps = 20;
  auto batch = envs::EnvBatch::single(envs::make_task("walker-walk"));
  envs::RandomPolicy policy(batch.spec());

  state.set_items(steps, "frames");
  state.measure([&] {
    policy.seed(batch.seed(state.seed()));
    rlbench::keep(envs::rollout(batch, policy, steps));
  });
});

}  // namespace

int main() { return rlbench::serve(); }

#include <cstdint>
#include <rlbench/harness.hpp>

#include "workloads/benchmarks/cheetahs.hpp"
#include "workloads/benchmarks/device_uploader.hpp"
#include "workloads/envs/gym_tasks.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/envs/tasks.hpp"

namespace rlbench::benchmarks {
namespace {

using envs::EnvBatch;

constexpr std::int64_t long_rollout = 1000;
constexpr std::int64_t short_rollout = 100;
constexpr std::int64_t batch_size = 3;

void measure_rollouts(State& state, EnvBatch batch, std::int64_t steps = long_rollout) {
  envs::RandomPolicy policy(batch.spec());
  DeviceUploader uploader(state);
  state.set_items(steps * std::ssize(batch), "frames");
  state.set_digest([&] { return uploader.digest(); });
  state.measure([&] {
    // A step's cost depends on its contacts. Seeded alike, all calls do the same work.
    policy.seed(batch.seed(state.seed()));
    uploader.upload(rollout(batch, policy, steps, envs::OnDone::reset));
  });
}

const Benchmark simple({.group = "envs", .name = "test_simple"},
                       [](State& state) { measure_rollouts(state, EnvBatch::single(cheetah())); });

const Benchmark transformed({.group = "envs", .name = "test_transformed"}, [](State& state) {
  measure_rollouts(state, EnvBatch::single(short_episode_cheetah()));
});

const Benchmark serial({.group = "envs", .name = "test_serial"}, [](State& state) {
  measure_rollouts(state, EnvBatch::serial(cheetah, batch_size));
});

const Benchmark parallel({.group = "envs", .name = "test_parallel"}, [](State& state) {
  measure_rollouts(state, EnvBatch::parallel(cheetah, batch_size));
});

const Benchmark task({.group = "envs",
                      .name = "test_task",
                      .params = {"walker-walk", "humanoid-walk", "cartpole-swingup"}},
                     [](State& state) {
                       measure_rollouts(state, EnvBatch::single(envs::make_task(state.param())),
                                        short_rollout);
                     });

const Benchmark gym({.group = "envs",
                     .name = "test_gym",
                     .params = {"HalfCheetah", "Hopper", "Walker2d", "Ant", "Humanoid"}},
                    [](State& state) {
                      measure_rollouts(state, EnvBatch::single(envs::make_gym_task(state.param())),
                                       short_rollout);
                    });

}  // namespace
}  // namespace rlbench::benchmarks

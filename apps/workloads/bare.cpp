// The baselines of docs/library/performance.md: the resets and steps of four workloads on MuJoCo
// alone, recording nothing.

#include <mujoco/mujoco.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <rlbench/harness.hpp>
#include <span>
#include <vector>

#include "workloads/benchmarks/cheetahs.hpp"
#include "workloads/benchmarks/digest.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/physics/physics.hpp"

namespace rlbench::benchmarks {
namespace {

constexpr int settling_steps = 200;

struct Work {
  envs::EnvFactory workload_env;
  int count = 1;
  int episodes = 1;
  int episode_steps = 1000;
};

struct Cheetah {
  physics::Physics physics{"cheetah"};
  envs::Random random;
};

void reset(const mjModel* model, mjData* data, envs::Random& random) {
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

void run(std::span<Cheetah> cheetahs, const Work& work, std::uint64_t seed) {
  // The seeds that the workload gives its environments and its policy, hence the same contacts.
  for (Cheetah& cheetah : cheetahs) {
    cheetah.random = envs::Random(seed);
    seed = envs::next_seed(seed);
  }
  envs::Random policy(seed);
  const mjModel* model = &cheetahs.front().physics.model();
  for (int episode = 0; episode < work.episodes; ++episode) {
    for (Cheetah& cheetah : cheetahs) {
      reset(model, &cheetah.physics.data(), cheetah.random);
    }
    for (int step = 0; step < work.episode_steps; ++step) {
      for (Cheetah& cheetah : cheetahs) {
        for (double& control : cheetah.physics.ctrl()) {
          control = policy.uniform(-1, 1);
        }
        mj_step(model, &cheetah.physics.data());
      }
    }
  }
}

/// The digest of the workload's record with the states of `cheetahs` as its last observations. It
/// equals the workload's own only if they have ended in the very same states.
std::uint64_t digest_as_workload(std::span<const Cheetah> cheetahs, const Work& work,
                                 std::uint64_t seed) {
  auto batch = envs::EnvBatch::serial(work.workload_env, work.count);
  envs::RandomPolicy policy(batch.spec());
  policy.seed(batch.seed(seed));
  const std::int64_t steps = std::int64_t{work.episodes} * work.episode_steps;
  const Record record = rollout(batch, policy, steps, envs::OnDone::reset);
  std::size_t frames = 0;
  const auto overwrite = [&](const char* key, std::span<const double> state) {
    const auto so_far = record.values<double>(key).first(frames * state.size());
    std::ranges::copy(state, so_far.last(state.size()).begin());
  };
  for (const Cheetah& cheetah : cheetahs) {
    frames += static_cast<std::size_t>(steps);
    overwrite("next.position", cheetah.physics.qpos().subspan(1));
    overwrite("next.velocity", cheetah.physics.qvel());
  }
  return digest_of(record);
}

void measure(State& state, const Work& work) {
  std::vector<Cheetah> cheetahs(static_cast<std::size_t>(work.count));
  state.set_items(std::int64_t{work.count} * work.episodes * work.episode_steps, "frames");
  state.set_digest([&] { return digest_as_workload(cheetahs, work, state.seed()); });
  state.measure([&] { run(cheetahs, work, state.seed()); });
}

const Benchmark simple({.group = "bare", .name = "test_simple"},
                       [](State& state) { measure(state, {.workload_env = cheetah}); });

const Benchmark transformed({.group = "bare", .name = "test_transformed"}, [](State& state) {
  measure(state, {.workload_env = short_episode_cheetah, .episodes = 20, .episode_steps = 50});
});

const Benchmark serial({.group = "bare", .name = "test_serial"},
                       [](State& state) { measure(state, {.workload_env = cheetah, .count = 3}); });

const Benchmark single({.group = "bare", .name = "test_single"}, [](State& state) {
  measure(state, {.workload_env = short_episode_cheetah, .episodes = 2, .episode_steps = 50});
});

}  // namespace
}  // namespace rlbench::benchmarks

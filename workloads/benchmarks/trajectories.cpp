#include <algorithm>
#include <cstdint>
#include <memory>
#include <rlbench/harness.hpp>
#include <span>
#include <vector>

#include "workloads/benchmarks/cheetahs.hpp"
#include "workloads/benchmarks/device_uploader.hpp"
#include "workloads/benchmarks/digest.hpp"
#include "workloads/benchmarks/on_gpu.hpp"
#include "workloads/collectors/single_collector.hpp"
#include "workloads/envs/gym_tasks.hpp"
#include "workloads/trajectories/layout.hpp"

namespace rlbench::benchmarks {
namespace {

std::int64_t draw_length(envs::Random& random, std::uint64_t longest) {
  constexpr std::uint64_t shortest = 10;
  return static_cast<std::int64_t>(shortest + (random.bits() % (longest - shortest + 1)));
}

/// A cheetah whose episodes are truncated after 10 to 200 steps.
class UnevenCheetah final : public envs::Env {
 public:
  [[nodiscard]] const envs::Spec& spec() const override { return cheetah_.spec(); }
  void seed(std::uint64_t seed) override {
    cheetah_.seed(seed);
    lengths_ = envs::Random(~seed);
  }
  void reset() override {
    cheetah_.reset();
    steps_left_ = draw_length(lengths_, 200);
  }
  envs::Outcome step(std::span<const double> action) override {
    return {.reward = cheetah_.step(action).reward, .truncated = --steps_left_ == 0};
  }
  void observe(envs::Observation out) const override { cheetah_.observe(out); }

 private:
  envs::CheetahRun cheetah_;
  envs::Random lengths_;
  std::int64_t steps_left_ = 0;
};

void measure_episodes(State& state, envs::EnvBatch batch) {
  constexpr std::int64_t episodes = 16;
  collectors::SingleCollector collector(collectors::Worker(std::move(batch)),
                                        {.frames_per_batch = 100,
                                         .trajs_per_batch = episodes,
                                         .traj_format = trajectories::parse_format(state.param())});
  DeviceUploader uploader(state);
  state.set_items(episodes, "episodes");
  state.set_digest([&] { return uploader.digest(); });
  state.measure([&] {
    collector.restart(state.seed());
    uploader.upload(collector.next().value_or(Record()));
  });
}

const Benchmark collect(
    {.group = "collectors", .name = "test_trajectories", .params = {"cat", "padded"}},
    [](State& state) {
      measure_episodes(state, envs::EnvBatch::single(std::make_unique<UnevenCheetah>()));
    });

const Benchmark collect_hoppers(
    {.group = "collectors", .name = "test_hopper_trajectories", .params = {"cat", "padded"}},
    [](State& state) {
      measure_episodes(state,
                       envs::EnvBatch::serial([] { return envs::make_gym_task("Hopper"); }, 4));
    });

/// What a value estimator reads, for episodes of 10 to 1000 steps.
Record seeded_episodes(std::int64_t episodes, std::uint64_t seed) {
  envs::Random random(seed);
  std::vector<std::int64_t> ids;
  for (std::int64_t id = 0; id < episodes; ++id) {
    ids.insert(ids.end(), static_cast<std::size_t>(draw_length(random, 1000)), id);
  }
  Record cat({std::ssize(ids)}, {{.key = "value", .dtype = Dtype::float32, .shape = {1}},
                                 {.key = "next.value", .dtype = Dtype::float32, .shape = {1}},
                                 {.key = "next.reward", .dtype = Dtype::float32, .shape = {1}},
                                 {.key = "next.done", .dtype = Dtype::boolean, .shape = {1}}});
  for (const char* key : {"value", "next.value", "next.reward"}) {
    std::ranges::generate(cat.values<float>(key),
                          [&] { return static_cast<float>(random.uniform(-1, 1)); });
  }
  const auto done = cat.values<bool>("next.done");
  for (std::size_t frame = 0; frame < ids.size(); ++frame) {
    done[frame] = frame + 1 == ids.size() || ids[frame + 1] != ids[frame];
  }
  return cat;
}

const Benchmark pad({.group = "value", .name = "test_pad_trajectories"}, [](State& state) {
  constexpr std::int64_t episodes = 1024;
  const Record cat = seeded_episodes(episodes, state.seed());
  state.set_items(episodes, "episodes");
  if (on_gpu(state)) {
    gpu::measure_padding(state, cat);
    return;
  }
  Record last;
  state.set_digest([&] { return digest_of(last); });
  state.measure([&] {
    // With two batches alive, malloc would give every other call fresh pages.
    last = {};
    last = trajectories::pad(cat);
  });
});

}  // namespace
}  // namespace rlbench::benchmarks

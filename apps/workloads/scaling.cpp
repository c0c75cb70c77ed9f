// The sides of docs/library/performance.md that are not among the workloads' own benchmarks: 8
// cheetahs of either kind, and work of two sizes. What grows with the size is allocated inside the
// call, where the peer benchmark looks for it.

#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <rlbench/harness.hpp>
#include <span>
#include <string>
#include <vector>

#include "workloads/benchmarks/cheetahs.hpp"
#include "workloads/collectors/single_collector.hpp"
#include "workloads/envs/gym_tasks.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/replay/buffer.hpp"
#include "workloads/replay/prioritized_sampler.hpp"

namespace rlbench::benchmarks {
namespace {

using envs::EnvBatch;

std::int64_t size_of(const State& state) { return std::stoll(state.param()); }

void measure_rollouts(State& state, EnvBatch batch, std::int64_t steps) {
  envs::RandomPolicy policy(batch.spec());
  state.set_items(steps * std::ssize(batch), "frames");
  state.measure([&] {
    policy.seed(batch.seed(state.seed()));
    keep(rollout(batch, policy, steps, envs::OnDone::reset));
  });
}

const Benchmark eight({.group = "envs", .name = "test_eight_cheetahs"}, [](State& state) {
  measure_rollouts(state, EnvBatch::parallel(cheetah, 8), 1000);
});

const Benchmark half_cheetahs(
    {.group = "envs", .name = "test_eight_half_cheetahs"}, [](State& state) {
      measure_rollouts(
          state, EnvBatch::parallel([] { return envs::make_gym_task("HalfCheetah"); }, 8), 1000);
    });

const Benchmark length({.group = "scaling", .name = "test_rollout", .params = {"10000", "100000"}},
                       [](State& state) {
                         measure_rollouts(state, EnvBatch::single(cheetah()), size_of(state));
                       });

/// Episodes of 10 to 200 frames of the cheetah's size, with no physics to hide other costs.
class Countdown final : public envs::Env {
 public:
  [[nodiscard]] const envs::Spec& spec() const override { return spec_; }
  void seed(std::uint64_t value) override { random_ = envs::Random(value); }
  void reset() override { left_ = 10 + (random_.bits() % 191); }
  envs::Outcome step(std::span<const double> /*action*/) override {
    --left_;
    return {.terminated = left_ == 0};
  }
  void observe(envs::Observation out) const override {
    std::ranges::fill(out.field<double>(0), static_cast<double>(left_));
  }

 private:
  envs::Spec spec_{.observations = {{.key = "left", .shape = {17}}},
                   .actions = std::vector<envs::Bounds>(6)};
  envs::Random random_;
  std::uint64_t left_ = 0;
};

void measure_episodes(State& state) {
  // Left to adapt, malloc would spare the smaller size alone the faults of fresh pages.
  // The batches of transitions are under these limits, and reuse memory as they would anywhere.
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  mallopt(M_MMAP_THRESHOLD, 512 * 1024);
  mallopt(M_TRIM_THRESHOLD, 4 * 1024 * 1024);
  // NOLINTEND(concurrency-mt-unsafe)
  const collectors::Settings settings{
      .frames_per_batch = 1000, .seed = state.seed(), .trajs_per_batch = size_of(state)};
  state.set_items(size_of(state), "episodes");
  state.measure([&] {
    collectors::SingleCollector collector(
        collectors::Worker(EnvBatch::single(std::make_unique<Countdown>())), settings);
    keep(collector.next());
  });
}

const Benchmark episodes({.group = "scaling", .name = "test_episodes", .params = {"1500", "15000"}},
                         measure_episodes);

Record make_items() {
  Record items({500}, {{.key = "a", .dtype = Dtype::float32, .shape = {5}},
                       {.key = "b", .dtype = Dtype::uint8, .shape = {3, 32, 32}}});
  for (const Field& field : items.fields()) {
    std::ranges::fill(items.bytes(field.key), std::byte{1});
  }
  return items;
}

std::unique_ptr<replay::Buffer> full_buffer(std::int64_t capacity, const Record& items) {
  auto buffer = std::make_unique<replay::Buffer>(replay::Storage::tensors(capacity),
                                                 std::make_unique<replay::PrioritizedSampler<>>());
  while (buffer->size() < capacity) {
    buffer->extend(items);
  }
  return buffer;
}

// Both sizes are over 32 MiB, below which malloc would hand one call's pages on to the next.
const Benchmark fill({.group = "scaling", .name = "test_fill", .params = {"15000", "150000"}},
                     [](State& state) {
                       const Record items = make_items();
                       state.set_items(size_of(state), "frames");
                       state.measure([&] { keep(full_buffer(size_of(state), items)); });
                     });

const Benchmark sample({.group = "scaling", .name = "test_sample", .params = {"15000", "150000"}},
                       [](State& state) {
                         constexpr std::int64_t count = 256;
                         const auto buffer = full_buffer(size_of(state), make_items());
                         buffer->seed(state.seed());
                         state.set_items(count, "samples");
                         state.measure([&] { keep(buffer->sample(count)); });
                       });

}  // namespace
}  // namespace rlbench::benchmarks

#include <cstdint>
#include <memory>
#include <rlbench/harness.hpp>
#include <vector>

#include "workloads/benchmarks/cheetahs.hpp"
#include "workloads/benchmarks/device_uploader.hpp"
#include "workloads/collectors/async_collector.hpp"
#include "workloads/collectors/single_collector.hpp"
#include "workloads/collectors/sync_collector.hpp"
#include "workloads/pixels/pixel_env.hpp"
#include "workloads/replay/buffer.hpp"

namespace rlbench::benchmarks {
namespace {

using collectors::Settings;
using collectors::Worker;
using envs::EnvFactory;

constexpr std::int64_t frames_per_batch = 100;
constexpr int warm_up_batches = 11;
constexpr int async_batches = 10;
constexpr std::int64_t buffer_slots = 10'000;

EnvFactory pixel_cheetahs(const State& state) {
  const pixels::View view{.device = on_gpu(state) ? pixels::Device::any : pixels::Device::software};
  return [view] {
    return std::make_unique<envs::StepCounter>(
        std::make_unique<pixels::PixelEnv>(std::make_unique<envs::CheetahRun>(), view),
        short_episode);
  };
}

std::vector<Worker> two_workers(const EnvFactory& make) {
  std::vector<Worker> workers;
  workers.emplace_back(envs::EnvBatch::single(make()));
  workers.emplace_back(envs::EnvBatch::single(make()));
  return workers;
}

Settings plain(const State& state) {
  return {.frames_per_batch = frames_per_batch, .seed = state.seed()};
}

Settings with_buffer(State& state) {
  if (on_gpu(state)) {
    state.skip("it does not use the GPU: its frames go to a replay buffer in main memory");
  }
  Settings settings = plain(state);
  settings.replay_buffer = std::make_shared<replay::Buffer>(buffer_slots);
  return settings;
}

void take(collectors::Collector& collector, int batches, DeviceUploader& uploader) {
  for (; batches > 0; --batches) {
    uploader.upload(collector.next().value_or(Record()));
  }
  collector.wait_until_idle();
}

/// Whether the seed alone decides what a call yields, so that it has a digest.
enum class Output : std::uint8_t { seeded, varying };

/// A call is one batch.
void measure_batches(State& state, collectors::Collector& collector, Output output) {
  DeviceUploader uploader(state);
  take(collector, warm_up_batches, uploader);
  if (output == Output::seeded) {
    state.set_digest([&] { return uploader.digest(); });
  }
  state.measure([&] {
    // Makes all calls do the same work. It adds no reset, since episodes end with the batch.
    collector.restart(state.seed());
    uploader.upload(collector.next().value_or(Record()));
  });
}

void measure_single(State& state, const EnvFactory& make, const Settings& settings) {
  collectors::SingleCollector collector(Worker(envs::EnvBatch::single(make())), settings);
  state.set_items(frames_per_batch, "frames");
  measure_batches(state, collector, settings.replay_buffer ? Output::varying : Output::seeded);
}

void measure_sync(State& state, const EnvFactory& make, const Settings& settings,
                  const collectors::Layout& layout = {}) {
  collectors::SyncCollector collector(two_workers(make), settings, layout);
  state.set_items(frames_per_batch, "frames");
  const bool varies = settings.replay_buffer || layout.preemptive_threshold < 1;
  measure_batches(state, collector, varies ? Output::varying : Output::seeded);
}

void measure_async(State& state, const EnvFactory& make) {
  if (state.local()) {
    state.skip("an async collector needs threads, which --local forbids");
  }
  collectors::AsyncCollector collector(two_workers(make), plain(state));
  DeviceUploader uploader(state);
  take(collector, warm_up_batches, uploader);
  state.set_items(frames_per_batch * async_batches, "frames");
  state.measure([&] {
    collector.restart(state.seed());
    // A call begins and ends with idle workers, so it pays for exactly as many batches as it takes.
    take(collector, async_batches, uploader);
  });
}

const Benchmark single({.group = "collectors", .name = "test_single"}, [](State& state) {
  measure_single(state, short_episode_cheetah, plain(state));
});

const Benchmark sync({.group = "collectors", .name = "test_sync"}, [](State& state) {
  measure_sync(state, short_episode_cheetah, plain(state));
});

const Benchmark async({.group = "collectors", .name = "test_async"},
                      [](State& state) { measure_async(state, short_episode_cheetah); });

const Benchmark single_pixels(
    {.group = "collectors", .name = "test_single_pixels", .tags = {"slow"}},
    [](State& state) { measure_single(state, pixel_cheetahs(state), plain(state)); });

const Benchmark sync_pixels({.group = "collectors", .name = "test_sync_pixels", .tags = {"slow"}},
                            [](State& state) {
                              measure_sync(state, pixel_cheetahs(state), plain(state));
                            });

const Benchmark async_pixels({.group = "collectors", .name = "test_async_pixels", .tags = {"slow"}},
                             [](State& state) { measure_async(state, pixel_cheetahs(state)); });

const Benchmark preempt({.group = "collectors", .name = "test_sync_preempt"}, [](State& state) {
  measure_sync(state, short_episode_cheetah, plain(state), {.preemptive_threshold = 0.9});
});

const Benchmark single_with_rb({.group = "collectors", .name = "test_single_with_rb"},
                               [](State& state) {
                                 measure_single(state, short_episode_cheetah, with_buffer(state));
                               });

const Benchmark sync_with_rb({.group = "collectors", .name = "test_sync_with_rb"},
                             [](State& state) {
                               measure_sync(state, short_episode_cheetah, with_buffer(state));
                             });

}  // namespace
}  // namespace rlbench::benchmarks

#include <cstdint>
#include <rlbench/harness.hpp>
#include <vector>

#include "workloads/benchmarks/cheetahs.hpp"
#include "workloads/benchmarks/digest.hpp"
#include "workloads/collectors/async_collector.hpp"
#include "workloads/collectors/single_collector.hpp"
#include "workloads/collectors/sync_collector.hpp"

namespace rlbench::benchmarks {
namespace {

using collectors::Collector;
using collectors::Worker;

constexpr std::int64_t frames_per_batch = 100;
constexpr int warm_up_batches = 11;
constexpr int async_batches = 10;

Worker worker() { return Worker(envs::EnvBatch::single(short_episode_cheetah())); }

std::vector<Worker> two_workers() {
  std::vector<Worker> workers;
  workers.push_back(worker());
  workers.push_back(worker());
  return workers;
}

collectors::Settings settings(const State& state) {
  return {.frames_per_batch = frames_per_batch, .seed = state.seed()};
}

void take(Collector& collector, int batches) {
  for (; batches > 0; --batches) {
    keep(collector.next());
  }
  collector.wait_until_idle();
}

void measure_batches(State& state, Collector& collector) {
  take(collector, warm_up_batches);
  Record last;
  state.set_items(frames_per_batch, "frames");
  state.set_digest([&] { return digest_of(last); });
  state.measure([&] {
    // Makes all calls do the same work. It adds no reset, since episodes end with the batch.
    collector.restart(state.seed());
    last = collector.next().value_or(Record());
  });
}

const Benchmark single({.group = "collectors", .name = "test_single"}, [](State& state) {
  collectors::SingleCollector collector(worker(), settings(state));
  measure_batches(state, collector);
});

const Benchmark sync({.group = "collectors", .name = "test_sync"}, [](State& state) {
  collectors::SyncCollector collector(two_workers(), settings(state));
  measure_batches(state, collector);
});

const Benchmark async({.group = "collectors", .name = "test_async"}, [](State& state) {
  collectors::AsyncCollector collector(two_workers(), settings(state));
  take(collector, warm_up_batches);
  state.set_items(frames_per_batch * async_batches, "frames");
  state.measure([&] {
    collector.restart(state.seed());
    // A call begins and ends with idle workers, so it pays for exactly as many batches as it takes.
    take(collector, async_batches);
  });
});

}  // namespace
}  // namespace rlbench::benchmarks

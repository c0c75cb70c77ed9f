// Served by a worker of their own, since LibTorch's operators are slow to load.

#include <cstdint>
#include <memory>
#include <rlbench/harness.hpp>
#include <string>
#include <utility>
#include <vector>

#include "workloads/benchmarks/cheetahs.hpp"
#include "workloads/benchmarks/device_uploader.hpp"
#include "workloads/benchmarks/torch_device.hpp"
#include "workloads/collectors/single_collector.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/policies/network_policy.hpp"
#include "workloads/policies/replicas.hpp"

namespace rlbench::benchmarks {
namespace {

using envs::EnvBatch;

std::unique_ptr<envs::Policy> mlp_policy(State& state, const EnvBatch& batch,
                                         const std::vector<std::string>& devices) {
  use_torch(state, devices.front());
  return std::make_unique<policies::NetworkPolicy>(
      batch.spec(), policies::place(policies::make_mlp({17, 64, 64, 6}, state.seed()), devices));
}

const Benchmark with_grad({.group = "envs", .name = "test_parallel_policy_requires_grad"},
                          [](State& state) {
                            constexpr std::int64_t steps = 100;
                            auto batch = EnvBatch::parallel(cheetah, 3);
                            const auto policy = mlp_policy(state, batch, state.devices());
                            DeviceUploader uploader(state);
                            state.set_items(steps * std::ssize(batch), "frames");
                            state.set_digest([&] { return uploader.digest(); });
                            state.measure([&] {
                              batch.seed(state.seed());
                              uploader.upload(rollout(batch, *policy, steps, envs::OnDone::reset));
                            });
                          });

const Benchmark mlp({.group = "collectors", .name = "test_policy", .params = {"mlp"}},
                    [](State& state) {
                      constexpr std::int64_t frames = 800;
                      auto batch = EnvBatch::serial(cheetah, 8);
                      auto policy = mlp_policy(state, batch, state.worker_devices());
                      collectors::SingleCollector collector(
                          collectors::Worker(std::move(batch), std::move(policy)),
                          {.frames_per_batch = frames});
                      DeviceUploader uploader(state);
                      state.set_items(frames, "frames");
                      state.set_digest([&] { return uploader.digest(); });
                      // The batch that is timed is the second of its episodes, since resets would
                      // hide the policy.
                      state.before_round([&] {
                        collector.restart(state.seed());
                        keep(collector.next());
                      });
                      state.measure([&] { uploader.upload(collector.next().value_or(Record())); });
                    });

}  // namespace
}  // namespace rlbench::benchmarks

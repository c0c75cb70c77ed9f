#pragma once

#include <catch2/catch_test_macros.hpp>
#include <memory>
#include <string_view>
#include <vector>

#include "test/workloads/toy_env.hpp"
#include "workloads/collectors/async_collector.hpp"
#include "workloads/collectors/single_collector.hpp"
#include "workloads/collectors/sync_collector.hpp"

namespace rlbench::test {

/// One worker with a batch of these environments.
inline collectors::Worker batched_worker(const std::vector<Toy>& toys) {
  return collectors::Worker(envs::EnvBatch::serial(toy_envs(toys), std::ssize(toys)));
}

/// A worker for each, without a dimension for the environment.
inline std::vector<collectors::Worker> toy_workers(const std::vector<Toy>& toys) {
  std::vector<collectors::Worker> workers;
  workers.reserve(toys.size());
  for (const Toy& toy : toys) {
    workers.emplace_back(envs::EnvBatch::single(toy_env(toy)));
  }
  return workers;
}

/// `kind` is "single", "sync", "preempting" or "async".
inline std::unique_ptr<collectors::Collector> make_collector(std::string_view kind,
                                                             const std::vector<Toy>& toys,
                                                             const collectors::Settings& settings) {
  if (kind == "single") {
    return std::make_unique<collectors::SingleCollector>(batched_worker(toys), settings);
  }
  if (kind == "async") {
    return std::make_unique<collectors::AsyncCollector>(toy_workers(toys), settings);
  }
  return std::make_unique<collectors::SyncCollector>(
      toy_workers(toys), settings,
      collectors::Layout{.preemptive_threshold = kind == "sync" ? 1 : 0.5});
}

inline Record next(collectors::Collector& collector) {
  const auto batch = collector.next();
  REQUIRE(batch);
  return batch.value_or(Record());
}

inline Integers ids(const Record& batch) { return integers(batch, "collector.traj_ids"); }

}  // namespace rlbench::test

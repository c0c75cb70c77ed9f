#include "workloads/collectors/sync_collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <span>
#include <stop_token>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::collectors {
namespace {

void check_alike(std::span<const Worker> workers) {
  const envs::EnvBatch& first = workers.front().envs();
  for (std::size_t index = 1; index < workers.size(); ++index) {
    const envs::EnvBatch& other = workers[index].envs();
    if (other.spec() != first.spec() || other.shape(1) != first.shape(1)) {
      throw Error(fmt::format("the environments of worker {} are unlike those of worker 0", index),
                  "give all workers the same number and kind, or use AsyncCollector");
    }
  }
}

std::vector<std::int64_t> steps_per_worker(std::span<const Worker> workers, std::int64_t frames,
                                           const Layout& layout) {
  std::vector<std::int64_t> shares = layout.frames_per_worker;
  if (shares.empty()) {
    shares.assign(workers.size(), ((frames - 1) / std::ssize(workers)) + 1);
  } else if (shares.size() != workers.size() ||
             std::reduce(shares.begin(), shares.end()) != frames) {
    throw Error("frames_per_worker does not match the workers and frames_per_batch",
                fmt::format("give {} counts that sum to {}", workers.size(), frames));
  }
  for (std::int64_t& share : shares) {
    share = workers.front().steps_for(share);
  }
  if (!layout.concatenate && std::ranges::min(shares) != std::ranges::max(shares)) {
    throw Error("the workers take different numbers of steps, which cannot be stacked",
                "set concatenate, or give them equal frames_per_worker");
  }
  return shares;
}

}  // namespace

SyncCollector::SyncCollector(std::vector<Worker> alike_workers, const Settings& settings,
                             const Layout& layout)
    : Collector(std::move(alike_workers), settings),
      preemptive_threshold_(layout.preemptive_threshold),
      pool_(workers().size(), workers().size()) {
  if (std::isnan(preemptive_threshold_) || preemptive_threshold_ < 0 || preemptive_threshold_ > 1) {
    throw Error(fmt::format("preemptive_threshold is {}", preemptive_threshold_),
                "give the share of the workers to wait for, from 0 to 1");
  }
  check_alike(workers());
  const envs::EnvBatch& envs = workers().front().envs();
  const auto steps = steps_per_worker(workers(), settings.frames_per_batch, layout);
  const std::int64_t all_steps = std::reduce(steps.begin(), steps.end());
  warn_if_uneven(all_steps * std::ssize(envs));

  shape_ = envs.shape(layout.concatenate ? all_steps : steps.front());
  const auto row = static_cast<std::size_t>(shape_.back());
  if (!layout.concatenate) {
    shape_.insert(shape_.begin(), std::ssize(steps));
  }
  std::size_t first = 0;
  for (const std::int64_t count : steps) {
    const auto length = static_cast<std::size_t>(count);
    windows_.push_back({.envs = envs.size(), .steps = length, .first = first, .env_stride = row});
    first += layout.concatenate ? length : length * envs.size();
  }
}

Record SyncCollector::collect() {
  const bool preempts = preemptive_threshold_ < 1;
  Record batch = workers().front().make_batch(shape_, /*with_mask=*/preempts);
  const auto pin = pool_.pin_caller();
  if (preempts) {
    fill_with_preemption(batch);
  } else {
    pool_.for_each(
        [&](std::size_t index) { workers()[index].fill(batch, windows_[index], ids()); });
  }
  return batch;
}

void SyncCollector::fill_with_preemption(const Record& batch) {
  const std::size_t count = workers().size();
  const auto enough = static_cast<std::size_t>(static_cast<double>(count) * preemptive_threshold_);
  // Workers that share a thread take turns at being first, or the same ones would always be cut.
  const std::size_t shift = count > pool_.threads() ? turn_++ : 0;
  std::atomic<std::size_t> finished = 0;
  std::stop_source stop;
  pool_.for_each([&](std::size_t item) {
    const std::size_t index = (item + shift) % count;
    workers()[index].fill(batch, windows_[index], ids(), stop.get_token());
    if (++finished >= enough) {
      stop.request_stop();
    }
  });
}

}  // namespace rlbench::collectors

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <vector>

#include "workloads/envs/env_batch.hpp"
#include "workloads/envs/policy.hpp"
#include "workloads/record/record.hpp"

namespace rlbench::collectors {

/// The next unused trajectory id. All workers of a collector share one.
using IdCounter = std::atomic<std::int64_t>;

/// Environments, their policy, and the ids of the episodes that they are in.
class Worker {
 public:
  /// The policy is random when none is given.
  explicit Worker(envs::EnvBatch envs, std::unique_ptr<envs::Policy> policy = nullptr);

  [[nodiscard]] const envs::EnvBatch& envs() const { return envs_; }

  /// The fewest steps that give at least `frames`.
  [[nodiscard]] std::int64_t steps_for(std::int64_t frames) const;

  void set_next_observations(envs::NextObservations next) { next_observations_ = next; }
  void update_weights() { policy_->update_weights(); }

  /// Returns a record with room for transitions, their "collector.traj_ids" and perhaps
  /// "collector.mask".
  [[nodiscard]] Record make_batch(const Shape& shape, bool with_mask = false) const;

  /// Seeds the environments and the policy, and begins new episodes with new ids. Returns the seed
  /// for the next worker.
  std::uint64_t restart(std::uint64_t seed, IdCounter& ids);

  /// Continues the episodes into a window of `batch`, to its end unless stopped. Where `batch` has
  /// a mask, the frames not reached become zeros, with the id -1.
  void fill(const Record& batch, const envs::Window& window, IdCounter& ids,
            const std::stop_token& stop = {});

  /// Fills a new batch of its own with `steps` steps.
  [[nodiscard]] Record collect(std::int64_t steps, IdCounter& ids,
                               const std::stop_token& stop = {});

 private:
  envs::EnvBatch envs_;
  std::unique_ptr<envs::Policy> policy_;
  std::vector<std::int64_t> episode_ids_;
  envs::NextObservations next_observations_ = envs::NextObservations::kept;
};

}  // namespace rlbench::collectors

#pragma once

#include <cstddef>
#include <cstdint>

#include "workloads/envs/frames.hpp"
#include "workloads/threads/cache_line.hpp"

namespace rlbench::envs {

/// Chooses the actions of all environments of a batch, once per step.
class alignas(threads::cache_line) Policy {
 public:
  Policy() = default;
  Policy(const Policy&) = delete;
  Policy& operator=(const Policy&) = delete;
  Policy(Policy&&) = delete;
  Policy& operator=(Policy&&) = delete;
  virtual ~Policy() = default;

  virtual void seed(std::uint64_t /*seed*/) {}

  /// Fills `frames.action(env, step)` for each environment. The observations at `step` and all
  /// earlier frames are written by then; under "next", only if `frames.has_next_observations()`.
  virtual void act(const Frames& frames, std::size_t step) = 0;

  /// `rollout` calls these two methods before and after its steps, so that a policy can tie the
  /// actions of the finished record to its weights. After a failure the record is empty. Collectors
  /// call neither.
  virtual void begin_rollout() {}
  virtual void end_rollout(const Record& /*record*/) {}

  /// Copies the current weights of the network that the policy was made from. This is the only
  /// method that may be called while another thread is in `act`.
  virtual void update_weights() {}
};

}  // namespace rlbench::envs

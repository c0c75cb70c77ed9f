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
  /// earlier frames are written by then.
  virtual void act(const Frames& frames, std::size_t step) = 0;
};

}  // namespace rlbench::envs

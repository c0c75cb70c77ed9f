#pragma once

#include <cstdint>
#include <span>

#include "workloads/envs/random.hpp"
#include "workloads/record/record.hpp"
#include "workloads/replay/incoming_frames.hpp"
#include "workloads/replay/storage.hpp"

namespace rlbench::replay {

/// Chooses the slots of a sample. It serves one buffer, which calls it under its lock.
class Sampler {
 public:
  Sampler() = default;
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  Sampler(Sampler&&) = delete;
  Sampler& operator=(Sampler&&) = delete;
  virtual ~Sampler() = default;

  /// Draws `count` frames. The storage is not empty, and `count` is at least 1.
  [[nodiscard]] virtual Record sample(const Storage& storage, std::int64_t count,
                                      envs::Random& random) = 0;

  /// Tells the sampler of frames, at least one, that are about to be written. To refuse them, throw
  /// before any change.
  virtual void before_write(const Storage& /*storage*/, const IncomingFrames& /*incoming*/) {}

  /// Forgets earlier samples, so that the seed alone decides the following ones.
  virtual void restart() {}

  /// Forgets the frames.
  virtual void clear() {}

  /// `update_priority` and `set_beta` throw unless the sampler has priorities.
  virtual void update_priority(std::span<const std::int64_t> indices,
                               std::span<const double> priorities);
  virtual void set_beta(double beta);
};

/// Draws a number from 0 to below `count`. The bias, under count / 2^64, is too small to observe.
[[nodiscard]] inline std::int64_t draw_below(envs::Random& random, std::int64_t count) {
  return static_cast<std::int64_t>(random.bits() % static_cast<std::uint64_t>(count));
}

}  // namespace rlbench::replay

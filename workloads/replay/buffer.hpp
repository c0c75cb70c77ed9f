#pragma once

// Replay buffers. Records of frames go in, and random samples of those frames come out. A `Buffer`
// joins a `Storage`, which holds the frames, with a `Sampler`, which chooses among them.

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "workloads/envs/random.hpp"
#include "workloads/record/record.hpp"
#include "workloads/replay/sampler.hpp"
#include "workloads/replay/storage.hpp"

namespace rlbench::replay {

/// Stores frames and hands out samples of them. Any number of threads may call it at once. A call
/// that throws leaves the frames and their priorities as they were.
class Buffer {
 public:
  /// Makes a buffer in main memory that is sampled uniformly.
  explicit Buffer(std::int64_t capacity);

  Buffer(Storage storage, std::unique_ptr<Sampler> sampler);

  [[nodiscard]] std::int64_t capacity() const { return storage_.capacity(); }
  [[nodiscard]] std::int64_t size() const;

  /// Copies the frames, in row-major order, to consecutive slots; a full buffer overwrites its
  /// oldest. Frames whose "collector.mask" is false are left out, and so is the mask. The first
  /// frames decide which fields the later ones must have.
  void extend(const Record& frames);

  /// Draws a new record of shape [count], with each frame's slot in the int64 field "index".
  [[nodiscard]] Record sample(std::int64_t count);

  /// A copy of all the frames, oldest first, with their "index".
  [[nodiscard]] Record contents() const;

  /// Sets the priorities of slots; the sampler must be a prioritized one. Negative indices are
  /// skipped, and of repeated ones the last wins.
  void update_priority(std::span<const std::int64_t> indices, std::span<const double> priorities);
  void update_priority(std::span<const std::int64_t> indices, std::span<const float> priorities);

  /// Sets the exponent of the importance weights; the sampler must be a prioritized one.
  void set_beta(double beta);

  /// Sets the seed, which starts as 0. Buffers with equal contents and seeds give equal samples.
  void seed(std::uint64_t value);

  /// Drops the frames and their priorities. The next frames may have other fields.
  void clear();

 private:
  mutable std::mutex mutex_;
  Storage storage_;
  std::unique_ptr<Sampler> sampler_;
  envs::Random random_;
};

}  // namespace rlbench::replay

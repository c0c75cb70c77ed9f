#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace rlbench::harness {

/// The GPUs that a benchmark was assigned. The CUDA driver is loaded with dlopen, so a worker needs
/// no CUDA to build or to run on the CPU. The primary contexts, which the CUDA runtime and LibTorch
/// use too, stay until the process ends. A failure throws std::runtime_error.
class Gpus {
 public:
  /// Opens the GPUs. The first is the primary one, and becomes the calling thread's device.
  explicit Gpus(std::span<const int> ordinals);
  Gpus(const Gpus&) = delete;
  Gpus& operator=(const Gpus&) = delete;
  Gpus(Gpus&&) = delete;
  Gpus& operator=(Gpus&&) = delete;
  ~Gpus();

  /// Waits for the work of all streams on all the GPUs.
  void drain() const;

  /// `mark_start` and `mark_stop` each put an event on a stream of the primary GPU.
  void mark_start(void* stream) const;
  void mark_stop(void* stream) const;

  /// The time between the two events. Call `drain` first.
  [[nodiscard]] double seconds_between_marks() const;

  /// These two calls count a turn's memory. CUDA tells only how much is free on a card, which the
  /// other side shares. That side is frozen during our turn, so the change over the turn is ours.
  void begin_turn();
  void end_turn();

  /// The most memory that was held at the end of a turn, on all the GPUs together.
  [[nodiscard]] std::int64_t peak_bytes() const { return peak_bytes_; }

 private:
  struct Driver;

  [[nodiscard]] std::int64_t free_bytes() const;

  std::unique_ptr<const Driver> driver_;
  std::vector<void*> contexts_;
  void* start_ = nullptr;
  void* stop_ = nullptr;
  std::int64_t free_at_turn_ = 0;
  std::int64_t held_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;
};

}  // namespace rlbench::harness

#pragma once

#include <atomic>
#include <cstdint>

namespace rlbench::threads {

/// A number below 2^31, at first 0, whose change threads can wait for. A thread that reads a value
/// also sees all that its writer did before.
///
/// std::atomic::wait spins too briefly to span a physics step and then calls sched_yield, which on
/// a busy machine gives the core away for a whole time slice.
class Signal {
 public:
  void set(std::uint32_t value);

  /// Sets the value to `to` if it is `from`, and says whether it was.
  [[nodiscard]] bool replace(std::uint32_t from, std::uint32_t to);

  /// Waits until the value is not `value`, and returns the new one. It spins briefly, then sleeps.
  std::uint32_t wait_while(std::uint32_t value);

 private:
  void wake_sleepers(std::uint32_t replaced_word);

  // The top bit says that a thread is asleep; the other bits are the value.
  std::atomic<std::uint32_t> word_ = 0;
};

}  // namespace rlbench::threads

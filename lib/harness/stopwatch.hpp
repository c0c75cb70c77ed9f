#pragma once

#include <functional>

namespace rlbench::harness {

struct Timing {
  double seconds = 0;
  /// The CPU time of all threads, and of the children that still run or were waited for.
  double cpu_seconds = 0;
  /// Time spent ready to run but kept off a core, summed over the threads.
  double delay_seconds = 0;
  /// Whether any thread gave up its core of its own accord.
  bool slept = false;
};

[[nodiscard]] Timing time(const std::function<void()>& work);

}  // namespace rlbench::harness

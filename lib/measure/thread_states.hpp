#pragma once

#include <cstdint>
#include <span>

#include "lib/process/tasks.hpp"

namespace rlbench::measure {

/// What samples of a side's threads, about a millisecond apart, say about its behaviour.
class ThreadStateSampler {
 public:
  /// Adds one sample, whose first task leads the group that a freeze reaches. Each thaw wakes even
  /// idle threads, so a sample of a sliced round says nothing about how many are at work.
  void add(std::span<const process::Task> tasks, bool sliced = false);

  /// Whether the side spends time with no thread ready to run: asleep, or waiting for I/O.
  [[nodiscard]] bool waits() const;

  /// Whether the side often has several threads ready to run.
  [[nodiscard]] bool parallel() const;

  /// Whether a process left the group, so that a freeze does not stop all the work.
  [[nodiscard]] bool escaped() const { return escaped_; }

 private:
  std::int64_t none_ready_ = 0;
  std::int64_t one_ready_ = 0;
  std::int64_t several_ready_ = 0;
  bool escaped_ = false;
};

}  // namespace rlbench::measure

#pragma once

#include <cstdint>
#include <span>

#include "lib/process/tasks.hpp"

namespace rlbench::compare {

/// What glances at a process tree, about a millisecond apart, say about its behaviour.
class Activity {
 public:
  /// `group` is the process group that a freeze reaches. Each thaw wakes even the idle threads, so
  /// a glance at a sliced round says nothing about how many are at work.
  void add(std::span<const process::Task> tasks, pid_t group, bool sliced = false);

  /// It spends time with no thread ready to run: asleep, or waiting for I/O or a device.
  [[nodiscard]] bool waits() const;

  /// It often has several threads ready to run.
  [[nodiscard]] bool parallel() const;

  /// A process left the group, so a freeze does not stop all the work.
  [[nodiscard]] bool escaped() const { return escaped_; }

 private:
  std::int64_t none_ready_ = 0;
  std::int64_t one_ready_ = 0;
  std::int64_t several_ready_ = 0;
  bool escaped_ = false;
};

}  // namespace rlbench::compare

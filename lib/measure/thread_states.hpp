#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>

#include "lib/process/tasks.hpp"

namespace rlbench::measure {

/// What samples of a side's threads, about a millisecond apart, say about its behaviour.
class ThreadStateSampler {
 public:
  /// Adds one sample, whose first task is in the group that a freeze reaches. Each thaw wakes even
  /// idle threads, so a sample of a sliced round says nothing about how many are at work.
  void add(std::span<const process::Task> tasks, bool sliced = false);

  /// Notes the CPU time that each thread of a sample has used so far.
  void add_work(std::span<const process::Task> tasks,
                const std::function<double(const process::Task&)>& cpu_seconds_of);

  /// Ends a round, after its last add_work.
  void end_round();

  /// Whether the side spends time with no thread ready to run: asleep, or waiting for I/O.
  [[nodiscard]] bool waits() const;

  /// Whether the side often has several threads ready to run, which then do some work.
  [[nodiscard]] bool parallel() const;

  /// Whether a process left the group, so that a freeze does not stop all the work.
  [[nodiscard]] bool escaped() const { return escaped_; }

 private:
  struct Thread {
    double cpu_seconds = 0;
    /// Whether another thread was ready beside it in the last sample.
    bool had_company = false;
    /// The CPU time that it has used after such samples, in this round.
    double seconds_in_company = 0;
  };

  std::map<pid_t, Thread> threads_;
  /// All the CPU time that was seen, and the part that a second core could have taken over.
  double work_seconds_ = 0;
  double parallel_seconds_ = 0;
  std::int64_t none_ready_ = 0;
  std::int64_t one_ready_ = 0;
  std::int64_t several_ready_ = 0;
  bool escaped_ = false;
};

}  // namespace rlbench::measure

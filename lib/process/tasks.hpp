#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rlbench::process {

/// One thread, as /proc shows it at one moment.
struct Task {
  pid_t process = 0;
  pid_t thread = 0;
  pid_t group = 0;
  /// 'R' when running or ready to, 'T' when stopped, 'Z' when dead; otherwise it is waiting.
  char state = '?';
  pid_t parent = 0;
  /// Its process has not started a program of its own, and so shares its parent's pages.
  bool forked = false;
  /// The name of its program.
  std::string name;
};

/// The processes whose parent is `process`.
[[nodiscard]] std::vector<pid_t> children_of(pid_t process);

/// Every thread of `root` and of its descendants.
[[nodiscard]] std::vector<Task> tasks_under(pid_t root);

/// A thread's times over its life so far; 0 once it is gone.
struct Times {
  double running_seconds = 0;
  /// Ready to run, but kept off a core.
  double delay_seconds = 0;
};

[[nodiscard]] Times times_of(pid_t process, pid_t thread);

/// How many times a process has written to a file or a pipe; nothing if the kernel does not tell.
[[nodiscard]] std::optional<std::int64_t> writes_of(pid_t process);

struct Memory {
  /// Resident pages that no file backs: heap, stacks and shared memory.
  std::int64_t private_bytes = 0;
  /// The sum of each process's highest resident size. A forked one adds only the pages that are
  /// now its own.
  std::int64_t peak_bytes = 0;
  /// Resident pages of mapped files and of shared memory, which a fork maps only as it uses them.
  std::int64_t mapped_bytes = 0;
};

/// The memory of a tree's tasks, less that of a shell at its root. The root counts in full, though
/// it may be a fork.
[[nodiscard]] Memory memory_of(std::span<const Task> tasks);

/// Makes a process's highest resident size start again from its present one.
void reset_peak(pid_t process);

/// The cores that a thread, 0 being the caller, may use.
[[nodiscard]] std::vector<int> allowed_cores(pid_t thread = 0);

/// Confines a thread, 0 being the caller, and those that it starts later. A refusal is ignored:
/// it costs precision, not correctness.
void confine(pid_t thread, std::span<const int> cores) noexcept;

}  // namespace rlbench::process

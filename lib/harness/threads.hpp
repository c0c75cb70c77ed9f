#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

namespace rlbench::harness {

struct Thread {
  /// Its folder in /proc.
  std::filesystem::path folder;
  /// Whether it belongs to a process under the one that was asked about.
  bool in_child = false;
};

/// The threads of a process and of all the living processes under it.
[[nodiscard]] std::vector<Thread> threads_under(pid_t root);

}  // namespace rlbench::harness

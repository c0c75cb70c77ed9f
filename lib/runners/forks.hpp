#pragma once

// What the driver does about a worker that forks a child for each benchmark.

#include <sys/types.h>

#include <set>

#include "lib/suite/suite.hpp"

namespace rlbench::runners {

class ForkingWorker {
 public:
  /// `root` is the first process of a worker that has loaded its code, and not yet forked.
  explicit ForkingWorker(pid_t root);

  /// Kills the processes that earlier benchmarks have left behind, now that `child` serves the
  /// next, and completes what the worker said of `child`. Returns no fork if `child` is not under
  /// the root, as when it is in a container.
  [[nodiscard]] suite::Fork take_over(suite::Fork child);

 private:
  pid_t root_;
  /// The worker itself, and whatever `run` has started beside it.
  std::set<pid_t> lasting_;
  process::Pipe tie_;
};

}  // namespace rlbench::runners

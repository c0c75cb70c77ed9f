#pragma once

// Threads for work that lasts microseconds. A number of items and a function go in. `for_each`
// calls the function for every item, on threads that are pinned to cores, and returns when all the
// calls have ended.

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "workloads/threads/affinity.hpp"

namespace rlbench::threads {

/// A pool that works through the same items again and again, with microseconds between the runs.
/// Each thread has its own core and a fixed share of the items, which therefore stay in that core's
/// cache. The calling thread is one of the threads. It also does any share whose thread has not
/// begun by the time its own is done, so that a core lost to another program delays it less.
class PinnedThreadPool {
 public:
  /// Has no more threads than `max_threads`, than items, or than cores that the caller may use.
  PinnedThreadPool(std::size_t items, std::size_t max_threads);
  PinnedThreadPool(const PinnedThreadPool&) = delete;
  PinnedThreadPool& operator=(const PinnedThreadPool&) = delete;
  PinnedThreadPool(PinnedThreadPool&&) = delete;
  PinnedThreadPool& operator=(PinnedThreadPool&&) = delete;
  ~PinnedThreadPool();

  [[nodiscard]] std::size_t threads() const { return other_threads_.size() + 1; }

  /// Keeps the caller off the other threads' cores. Hold the result around `for_each` calls.
  [[nodiscard]] std::optional<Pin> pin_caller() const;

  /// Calls `work(item)` for each item, and returns when no call is running. An exception ends its
  /// thread's share, and the lowest item's exception is thrown here.
  template <typename Work>
  void for_each(const Work& work) {
    run({.work = &work, .call = [](const void* erased, std::size_t item) {
           (*static_cast<const Work*>(erased))(item);
         }});
  }

 private:
  struct Job {
    const void* work = nullptr;
    void (*call)(const void* work, std::size_t item) = nullptr;
  };
  class PoolThread;

  void run(Job job);

  std::size_t own_items_;
  std::size_t own_core_ = 0;
  std::vector<std::unique_ptr<PoolThread>> other_threads_;
};

}  // namespace rlbench::threads

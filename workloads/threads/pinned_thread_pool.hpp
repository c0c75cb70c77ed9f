#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "workloads/threads/affinity.hpp"

namespace rlbench::threads {

/// Does a fixed number of items at once, again and again, with microseconds between the turns.
/// Each thread has its own core and a fixed share of the items, which so stay in that core's cache.
/// The calling thread is one of them. It also does any share whose thread has not begun by the time
/// its own is done, so that a core lost to another program delays it less.
class PinnedThreadPool {
 public:
  /// Has at most `max_threads`, one per item, and one per core that the calling thread may use.
  PinnedThreadPool(std::size_t items, std::size_t max_threads);
  PinnedThreadPool(const PinnedThreadPool&) = delete;
  PinnedThreadPool& operator=(const PinnedThreadPool&) = delete;
  PinnedThreadPool(PinnedThreadPool&&) = delete;
  PinnedThreadPool& operator=(PinnedThreadPool&&) = delete;
  ~PinnedThreadPool();

  [[nodiscard]] std::size_t threads() const { return other_threads_.size() + 1; }

  /// Hold the result around a series of `for_each` calls, to stay off the other threads' cores.
  [[nodiscard]] std::optional<Pin> pin_caller() const;

  /// Calls `work(item)` for each item, and returns when no call is running. An exception ends its
  /// share, and that of the lowest item is thrown here.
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

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "workloads/envs/random.hpp"
#include "workloads/record/record.hpp"
#include "workloads/rlhf/dataset.hpp"
#include "workloads/threads/cache_line.hpp"
#include "workloads/threads/signal.hpp"

namespace rlbench::rlhf {

struct LoaderSettings {
  std::int64_t batch_size = 0;
  std::uint64_t seed = 0;

  /// Whether batches go on without end. If false, `next` returns nothing once after each epoch.
  bool infinite = true;

  /// How many batches are prepared ahead of the caller.
  std::int64_t prefetch = 0;

  /// The number of threads that prefetch, at most `prefetch`. By default, as many as there are
  /// cores besides the caller's, and at least one.
  std::optional<std::int64_t> threads;

  /// A function to apply to each batch. With prefetch, calls come from several threads at once.
  std::function<Record(const Record&)> transform;
};

/// Yields batches of shape [batch_size]. Each epoch is a new shuffle of the rows, less those that
/// would not fill a batch; the seed alone decides the order. Use it from one thread at a time.
class Loader {
 public:
  Loader(Dataset dataset, LoaderSettings settings);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  Loader(Loader&&) = delete;
  Loader& operator=(Loader&&) = delete;

  /// Waits only for the batches that threads have begun.
  ~Loader();

  [[nodiscard]] std::int64_t batches_per_epoch() const {
    return dataset_.size() / settings_.batch_size;
  }

  /// Returns the next batch, or throws what preparing it threw. The call after that gives the
  /// following batch.
  [[nodiscard]] std::optional<Record> next();

  /// Discards what was prepared, and goes on as a new loader with this seed would.
  void restart(std::uint64_t seed);

 private:
  /// One batch in preparation. The caller fills `rows` and allocates `batch`, then counts it as
  /// queued. From then until it is done, it belongs to the thread that claims it.
  struct alignas(threads::cache_line) Slot {
    std::vector<std::int64_t> rows;
    Record batch;
    std::exception_ptr failure;
    threads::Signal done;
  };

  [[nodiscard]] Slot& slot(std::int64_t batch);
  void queue_ahead(std::int64_t batches);
  void shuffle();
  [[nodiscard]] Slot& await_oldest();
  bool prepare_one();
  void serve();
  void stop();

  Dataset dataset_;
  LoaderSettings settings_;
  std::vector<Slot> slots_;  // The slots form a ring.

  // Only the caller's thread uses this group of members. Batches are numbered from the loader's
  // construction.
  std::vector<Field> fields_;
  envs::Random random_;
  std::vector<std::int64_t> order_;
  std::int64_t drawn_ = 0;  // The number of batches taken from `order_`.
  std::int64_t delivered_ = 0;
  std::int64_t end_ = 0;  // No batch from this one on may be queued yet.

  alignas(threads::cache_line) std::atomic<std::int64_t> queued_ = 0;
  std::atomic<std::int64_t> claimed_ = 0;
  std::atomic<bool> stopping_ = false;
  threads::Signal wakeup_;  // This signal changes after `queued_` or `stopping_` has.
  std::vector<std::jthread> threads_;
};

}  // namespace rlbench::rlhf

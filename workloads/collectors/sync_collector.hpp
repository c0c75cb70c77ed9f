#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "workloads/collectors/collector.hpp"
#include "workloads/threads/pinned_thread_pool.hpp"

namespace rlbench::collectors {

/// How the workers' frames make up one batch.
struct Layout {
  /// Whether batches are concatenated, as [N, sum of the workers' T], or stacked, as [W, N, T].
  bool concatenate = false;
  /// Each worker's number of frames; they sum to `frames_per_batch`. When this is empty, each
  /// worker gets ceil(F / W).
  std::vector<std::int64_t> frames_per_worker = {};  // NOLINT(readability-redundant-member-init)
  /// Once this share of the workers has finished, rounded down but at least one, the others stop
  /// after the step that they are in. Below 1, batches have a "collector.mask".
  double preemptive_threshold = 1;
};

/// A collector whose workers all collect at once when a batch is asked for, each straight into its
/// part of the batch, and are idle in between. They run on up to a thread per allowed core, the
/// calling thread among them.
class SyncCollector final : public Collector {
 public:
  SyncCollector(std::vector<Worker> alike_workers, const Settings& settings,
                const Layout& layout = {});

 private:
  Record collect() override;
  void fill_with_preemption(const Record& batch);

  Shape shape_;
  std::vector<envs::Window> windows_;
  double preemptive_threshold_;
  std::size_t turn_ = 0;
  threads::PinnedThreadPool pool_;
};

}  // namespace rlbench::collectors

#pragma once

#include <cstdint>
#include <vector>

#include "workloads/collectors/collector.hpp"
#include "workloads/threads/team.hpp"

namespace rlbench::collectors {

/// How the workers' frames make up one batch.
struct Layout {
  /// Stacked batches are [W, N, T]. Concatenated ones are [N, sum of the workers' T].
  bool concatenate = false;
  /// Sums to `frames_per_batch`. When empty, each worker gets ceil(F / W).
  std::vector<std::int64_t> frames_per_worker = {};  // NOLINT(readability-redundant-member-init)
};

/// All workers collect at once when a batch is asked for, each straight into its part, and are idle
/// in between. They run on up to a thread per allowed core, the calling thread among them.
class SyncCollector final : public Collector {
 public:
  SyncCollector(std::vector<Worker> alike_workers, const Settings& settings,
                const Layout& layout = {});

 private:
  Record collect() override;

  Shape shape_;
  std::vector<envs::Window> windows_;
  threads::Team team_;
};

}  // namespace rlbench::collectors

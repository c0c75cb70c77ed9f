#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "workloads/trajectories/layout.hpp"

namespace rlbench::replay {
class Buffer;
}

namespace rlbench::collectors {

struct Settings {
  std::int64_t frames_per_batch = 0;
  /// Negative for no end. The batch that reaches it is collected whole.
  std::int64_t total_frames = -1;
  std::uint64_t seed = 0;

  /// Calls `Collector::update_weights` before each batch; in an AsyncCollector, before the first.
  bool update_at_each_batch = false;
  /// Leaves the observations out of "next".
  bool compact_obs = false;

  /// Yields this many whole episodes at a time. `frames_per_batch` is then how many frames are
  /// collected between two looks at how many are complete.
  std::optional<std::int64_t> trajs_per_batch;
  /// Needs `trajs_per_batch`. The default is cat.
  std::optional<trajectories::Format> traj_format;

  /// Gets the frames, and each batch is yielded empty. With `trajs_per_batch`, of any value, it
  /// gets only whole episodes, unpadded, as soon as they are complete.
  std::shared_ptr<replay::Buffer> replay_buffer;
  /// The most episodes in one write to `replay_buffer`. Needs `trajs_per_batch`.
  std::optional<std::int64_t> trajs_per_write;
};

/// Throws unless the settings make sense together.
void check(const Settings& settings);

}  // namespace rlbench::collectors

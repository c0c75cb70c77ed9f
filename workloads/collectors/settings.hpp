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
  /// The number of frames after which collection ends, or negative for no end. The last batch is
  /// collected whole.
  std::int64_t total_frames = -1;
  std::uint64_t seed = 0;

  /// Whether to call `Collector::update_weights` before each batch; in an AsyncCollector, before
  /// the first.
  bool update_at_each_batch = false;
  /// Whether to leave the observations out of "next".
  bool compact_obs = false;

  /// If set, a batch is this many whole episodes. `frames_per_batch` is then how many frames are
  /// collected between two checks for complete episodes.
  std::optional<std::int64_t> trajs_per_batch;
  /// The format of a batch of episodes, by default `cat`. It needs `trajs_per_batch`.
  std::optional<trajectories::Format> traj_format;

  /// If set, this buffer gets the frames, and each batch is yielded empty. With `trajs_per_batch`,
  /// of any value, it gets only whole episodes, unpadded, as soon as they are complete.
  std::shared_ptr<replay::Buffer> replay_buffer;
  /// The most episodes in one write to `replay_buffer`. Needs `trajs_per_batch`.
  std::optional<std::int64_t> trajs_per_write;
};

/// Throws unless the settings make sense together.
void check(const Settings& settings);

}  // namespace rlbench::collectors

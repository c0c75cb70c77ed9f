#pragma once

namespace rlbench::trajectories {

/// int64, one per frame, with no further dimension: the episode that the frame belongs to.
inline constexpr const char* ids_key = "collector.traj_ids";

/// bool, of the same shape: false where a frame is only filling.
inline constexpr const char* mask_key = "collector.mask";

}  // namespace rlbench::trajectories

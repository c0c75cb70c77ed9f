#pragma once

namespace rlbench::trajectories {

/// The key of each frame's episode id: an int64 with no further dimension.
inline constexpr const char* ids_key = "collector.traj_ids";

/// The key of the mask: a bool for each frame, which is false where the frame is padding.
inline constexpr const char* mask_key = "collector.mask";

}  // namespace rlbench::trajectories

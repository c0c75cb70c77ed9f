#pragma once

#include <mujoco/mujoco.h>

namespace rlbench::physics {

/// Lists in `spec` every pair of geoms that can touch, with the contact parameters that MuJoCo
/// would give it, and turns off the search for others. `model` is `spec` compiled. Returns false,
/// and changes nothing, if the list would be slower than the search or might give other contacts.
[[nodiscard]] bool list_pairs(mjSpec& spec, const mjModel& model);

}  // namespace rlbench::physics

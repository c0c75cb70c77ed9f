#pragma once

#include <mujoco/mujoco.h>

namespace rlbench::physics {

/// Gives the contacts that mj_collision would, for a model whose only pairs are listed ones, of a
/// capsule with a plane or a capsule, without margins. It tests fewer of them closely.
/// mj_makeConstraint must follow.
void find_listed_contacts(const mjModel& model, mjData& data);

}  // namespace rlbench::physics

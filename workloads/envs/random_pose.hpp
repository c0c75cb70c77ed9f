#pragma once

#include "workloads/envs/random.hpp"
#include "workloads/physics/physics.hpp"

namespace rlbench::envs {

/// Draws limited joints within their ranges, other hinges within a full turn, and the orientation
/// of a free joint. Slides without limits and a free joint's position stay.
void draw_pose(physics::Physics& physics, Random& random);

}  // namespace rlbench::envs

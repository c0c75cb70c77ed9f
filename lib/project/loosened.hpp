#pragma once

#include <span>
#include <vector>

#include "lib/project/lineup.hpp"

namespace rlbench::project {

/// The limits that head's policy sets higher than base's. Patterns are compared by their effect on
/// `matches`, so that reordering them, deleting one or renaming a benchmark hides nothing.
[[nodiscard]] std::vector<compare::Loosening> loosened(
    const compare::Sides<suite::Policy>& policies, std::span<const Match> matches);

}  // namespace rlbench::project

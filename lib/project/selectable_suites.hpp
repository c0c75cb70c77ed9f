#pragma once

#include <span>

#include "lib/config/selection.hpp"
#include "lib/project/project.hpp"

namespace rlbench::project {

/// Takes out of `revisions` each suite whose prefix shows that -k selects none of its benchmarks,
/// so that it is not built. Returns whether there was any. Throws an Error if no suite is left.
bool drop_unselectable_suites(std::span<LoadedRevision* const> revisions,
                              const config::Selection& selection, const config::Policy& policy);

}  // namespace rlbench::project

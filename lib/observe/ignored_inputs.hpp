#pragma once

#include <vector>

#include "lib/observe/audit.hpp"
#include "lib/observe/observation.hpp"
#include "lib/suite/origin.hpp"

namespace rlbench::observe {

/// The paths that a side looked for in vain, and that the work tree has but git ignores. Hidden
/// files, environments and the usual products of builds do not count.
[[nodiscard]] std::vector<ForeignFile> ignored_inputs(const Activity& activity,
                                                      const suite::Origin& origin);

}  // namespace rlbench::observe

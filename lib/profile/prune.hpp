#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::profile {

/// At most `most` stacks, which is 1 or more, in order and with the same total on each side. The
/// callees that took the least time become one frame, "[other]", under their caller.
[[nodiscard]] std::vector<model::StackCost> pruned(std::span<const model::StackCost> stacks,
                                                   std::size_t most);

}  // namespace rlbench::profile

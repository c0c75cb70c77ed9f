#pragma once

#include <string>
#include <vector>

#include "lib/compare/comparison.hpp"
#include "lib/revision/repository.hpp"

namespace rlbench::bisect {

/// The good commit, as base, and the bad one, which descends from it. Where the two that were named
/// have parted ways, their merge base is the good one, and `warnings` gets a line on that.
[[nodiscard]] compare::Sides<revision::Revision> resolve_ends(
    const revision::Repository& repository, const compare::Sides<std::string>& names,
    std::vector<std::string>& warnings);

}  // namespace rlbench::bisect

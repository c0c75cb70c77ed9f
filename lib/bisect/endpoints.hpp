#pragma once

#include <string>
#include <vector>

#include "lib/git/repository.hpp"
#include "lib/model/sides.hpp"

namespace rlbench::bisect {

/// The good commit, as base, and the bad one, which descends from it. Where the two that were named
/// have parted ways, their merge base is the good one, and `warnings` gets a line on that.
[[nodiscard]] Sides<git::Revision> resolve_endpoints(const git::Repository& repository,
                                                     const Sides<std::string>& names,
                                                     std::vector<std::string>& warnings);

}  // namespace rlbench::bisect

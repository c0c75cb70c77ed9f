#pragma once

// The plan for programs that time their own loop, where each round costs a whole run.

#include <optional>
#include <span>

#include "lib/compare/plan.hpp"
#include "lib/compare/player.hpp"

namespace rlbench::compare {

/// A few blocks of short runs. They are never sliced: the program's clock goes on while frozen.
[[nodiscard]] Plan plan_runs(const Sides<suite::Pace>& paces);

/// Nothing unless every player has a pace.
[[nodiscard]] std::optional<Plan> plan_runs(std::span<const Player> players);

}  // namespace rlbench::compare

#pragma once

#include <optional>
#include <random>

#include "lib/compare/plan.hpp"
#include "lib/compare/player.hpp"
#include "lib/compare/samples.hpp"

namespace rlbench::compare {

/// What earlier pairs of a benchmark found out. Once true, a flag stays true.
struct Knowledge {
  std::optional<Plan> plan;
  /// A side runs threads at once, so one core would starve it.
  bool parallel = false;
  /// A side does something that a freeze does not stop.
  bool unsliceable = false;
};

/// Measures one fresh process of each side that has an entrant. Throws Dropout.
[[nodiscard]] PairSamples measure_pair(const Sides<std::optional<Entrant>>& entrants,
                                       const suite::Conditions& conditions, Knowledge& knowledge,
                                       std::mt19937_64& random);

}  // namespace rlbench::compare

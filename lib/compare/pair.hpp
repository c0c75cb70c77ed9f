#pragma once

#include <optional>
#include <random>
#include <set>
#include <string>

#include "lib/compare/plan.hpp"
#include "lib/compare/player.hpp"
#include "lib/compare/samples.hpp"

namespace rlbench::compare {

/// What earlier pairs of a benchmark found out. Once true, a flag stays true.
struct Knowledge {
  std::optional<Plan> plan;
  /// The fastest rehearsal, which was not sliced.
  Sides<double> seconds_per_call;
  /// A side runs threads at once, so one core would starve it.
  bool parallel = false;
  /// A side does something that a freeze does not stop.
  bool unsliceable = false;
  /// For the user.
  std::set<std::string> warnings;
};

/// Measures one fresh process of each side that has an entrant. Throws Dropout.
[[nodiscard]] PairSamples measure_pair(const Sides<std::optional<Entrant>>& entrants,
                                       const suite::Conditions& conditions, Knowledge& knowledge,
                                       std::mt19937_64& random);

}  // namespace rlbench::compare

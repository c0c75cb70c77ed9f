#pragma once

#include <span>

#include "lib/compare/comparison.hpp"
#include "lib/compare/trial.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::profile {

/// Gives each row that regressed in speed a profile, the worst first. Whatever goes wrong, an
/// interrupt included, becomes a warning of the comparison and changes nothing else in it.
void add_profiles(compare::Comparison& comparison, std::span<const compare::Trial> trials,
                  const suite::Conditions& conditions, progress::Progress& progress);

}  // namespace rlbench::profile

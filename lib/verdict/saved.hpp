#pragma once

#include <cstdint>

#include "lib/config/policy.hpp"
#include "lib/config/selection.hpp"
#include "lib/model/comparison.hpp"

namespace rlbench::verdict {

enum class Statistic : std::uint8_t { ops, median };

/// Judges two saved files by the plain rule: a change beyond the threshold. Throws an Error when
/// they have no selected benchmark in common.
[[nodiscard]] model::Comparison compare_saved(Sides<model::SavedFile> files,
                                              const config::Selection& selection,
                                              const config::EffectivePolicy& policy,
                                              Statistic statistic = Statistic::ops);

}  // namespace rlbench::verdict

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "lib/compare/trial.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::compare {

enum class Ending : std::uint8_t { finished, out_of_budget, interrupted };

/// As a stage of `progress`, gives each unfinished trial one pair at a time, in shuffled turns, so
/// that a bad spell of the machine costs every benchmark a little rather than one everything. No
/// pair starts that is expected to outlast the budget.
[[nodiscard]] Ending run_trials(std::span<Trial> trials, const suite::Conditions& conditions,
                                std::optional<double> budget_seconds, progress::Progress& progress);

}  // namespace rlbench::compare

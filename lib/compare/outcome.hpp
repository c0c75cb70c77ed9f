#pragma once

// From a trial to what reports and result files say about it.

#include <optional>
#include <span>
#include <vector>

#include "lib/compare/memory.hpp"
#include "lib/compare/schedule.hpp"
#include "lib/compare/trial.hpp"
#include "lib/results/results.hpp"

namespace rlbench::compare {

[[nodiscard]] Row row_of(const Trial& trial, const MemoryGate& memory_gate, Ending ending);

/// Every round of that side, for the trials in which it finished a pair and did not fail.
[[nodiscard]] std::vector<results::Measured> results_of(std::span<const Trial> trials, Side side,
                                                        const devices::Assignment& assignment);

[[nodiscard]] results::Hardware hardware_of(const devices::Assignment& assignment);

}  // namespace rlbench::compare

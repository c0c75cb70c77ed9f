#pragma once

#include <span>

#include "workloads/record/record.hpp"
#include "workloads/value/estimators.hpp"

namespace rlbench::value {

// The estimators for a rollout, a collector's batch or a sample of slices. Time is the last leading
// dimension. They read "next.reward" and "next.done" and, where present, "next.terminated",
// "collector.mask" and "collector.traj_ids". The values have the shape of the rewards, and decide
// the type of the results. Each returns a new record of the same leading shape.

/// Returns a record with "value_target".
template <typename Value>
[[nodiscard]] Record td0(const Record& frames, std::span<const Value> next_values, double gamma);

/// Returns a record with "value_target".
template <typename Value>
[[nodiscard]] Record td_lambda(const Record& frames, std::span<const Value> next_values,
                               const Discount& discount);

/// Returns a record with "advantage" and "value_target".
template <typename Value>
[[nodiscard]] Record gae(const Record& frames, std::span<const Value> values,
                         std::span<const Value> next_values, const Discount& discount);

}  // namespace rlbench::value

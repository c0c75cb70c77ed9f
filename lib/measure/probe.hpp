#pragma once

// The unrecorded rounds with which a benchmark's first processes find out how to run its pairs.

#include <optional>
#include <string>

#include "lib/measure/plan.hpp"
#include "lib/measure/side_runner.hpp"

namespace rlbench::measure {

/// What one side's unrecorded rounds showed.
struct Probe {
  suite::Traits traits;
  /// The time of a call in the fastest of them.
  double seconds_per_call = 0;
  double first_call_seconds = 0;
  std::optional<std::string> warning;
};

/// A probe in a pass is brief, since a whole suite's add up.
[[nodiscard]] Probe probe(SideRunner& runner, const Machine& machine, bool in_pass);

[[nodiscard]] PassPlans pass_plans_for(const Sides<Probe>& probes);

/// The plan that suits both sides. `start_seconds` is what starting them took.
[[nodiscard]] Plan plan_for(const Sides<Probe>& probes, double start_seconds);

}  // namespace rlbench::measure

#pragma once

#include <optional>
#include <set>
#include <string>

#include "lib/measure/machine.hpp"
#include "lib/measure/plan.hpp"

namespace rlbench::measure {

/// How a benchmark's pairs are run, as its earlier pairs found out. Once true, a flag stays true.
struct PairSetup {
  std::optional<Plan> plan;
  /// The time of a call in the fastest unrecorded round, which was not sliced.
  Sides<double> seconds_per_call;
  /// A side runs threads at once, so one core would starve it.
  bool parallel = false;
  /// A side does something that a freeze does not stop.
  bool unsliceable = false;
  /// The sides' processes must not exist together.
  bool apart = false;
  /// What the user should know about the benchmark.
  std::set<std::string> warnings;
};

/// Measures one fresh process of each side that has the benchmark. A pair that shows `setup` to be
/// wrong is redone with it corrected. Throws SideStopped.
[[nodiscard]] model::PairSamples measure_pair(const suite::BuiltSides& built,
                                              const suite::RunOptions& options, PairSetup& setup,
                                              Machine& machine);

}  // namespace rlbench::measure

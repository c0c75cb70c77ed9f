#pragma once

// The unrecorded rounds with which a benchmark's first processes find out how to run its pairs.

#include <optional>
#include <string>

#include "lib/measure/plan.hpp"
#include "lib/measure/side_runner.hpp"

namespace rlbench::measure {

/// A probe in a pass is brief, since a whole suite's add up.
[[nodiscard]] Pace probe(SideRunner& runner, const Machine& machine, bool in_pass);

/// A warning if the first call took so long that it may be the only one that does the work.
/// `earlier_seconds` is the time of a call from before the probe, or 0.
[[nodiscard]] std::optional<std::string> first_call_warning(const Pace& pace,
                                                            double earlier_seconds);

}  // namespace rlbench::measure

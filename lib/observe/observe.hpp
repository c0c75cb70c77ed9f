#pragma once

// Stage 4, observe. In: each benchmark at both built revisions. Out: whether the change reaches
// it, or an Error if a side does not run its own code. An ObservedPass runs each benchmark once
// under a tracer. A SuiteReview then gives what it saw to `audit`, to the InputComparer for files,
// and to CodeChange::reach for Python's modules.

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "lib/observe/finding.hpp"
#include "lib/progress/progress.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::observe {

struct Findings {
  /// One for each benchmark, in their order.
  std::vector<Finding> benchmarks;
  /// The changed Python functions that none of them runs.
  std::optional<std::vector<model::ChangedCode>> not_run;
  /// What could not be checked.
  std::vector<std::string> warnings;
};

struct Limits {
  model::MemoryLimit memory;
  /// No benchmark is begun after this time.
  double seconds = std::numeric_limits<double>::infinity();
};

/// Observes one pair of each benchmark, as a stage of `progress`.
[[nodiscard]] Findings observe_all(std::span<const suite::BuiltSides> benchmarks,
                                   suite::RunOptions options, const Limits& limits,
                                   progress::Progress& progress);

}  // namespace rlbench::observe

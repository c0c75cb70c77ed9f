#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/measure/scheduler.hpp"

namespace rlbench::measure {

struct MeasuringOptions {
  suite::RunOptions run;
  std::optional<double> budget_seconds;
  model::MemoryLimit memory;
  /// Benchmarks that the change does not reach are measured too.
  bool measures_all = false;
};

struct MeasuringResult {
  model::StopReason stop = model::StopReason::finished;
  /// The changed functions that no benchmark runs, and what could not be checked.
  std::optional<std::vector<model::ChangedCode>> not_run;
  std::vector<std::string> warnings;
};

/// Observes the benchmarks, for up to half of the budget, and then measures those that need it.
[[nodiscard]] MeasuringResult observe_and_measure(std::span<BenchmarkMeasurement> measurements,
                                                  const MeasuringOptions& options, Machine& machine,
                                                  progress::Progress& progress);

}  // namespace rlbench::measure

#include "lib/measure/observed_measuring.hpp"

#include <algorithm>

#include "lib/observe/observe.hpp"

namespace rlbench::measure {

MeasuringResult observe_and_measure(std::span<BenchmarkMeasurement> measurements,
                                    const MeasuringOptions& options, Machine& machine,
                                    progress::Progress& progress) {
  std::vector<BenchmarkMeasurement*> waiting;
  std::vector<suite::BuiltSides> built;
  for (auto& each : measurements) {
    if (each.phase() != Phase::over) {
      waiting.push_back(&each);
      built.push_back(each.built());
    }
  }
  const double budget = options.budget_seconds.value_or(observe::Limits().seconds);
  const double start = machine.now();
  machine.start_spending(&TimeSpent::observing);
  const auto findings = observe::observe_all(
      built, options.run, {.memory = options.memory, .seconds = budget / 2}, progress);
  machine.start_spending(nullptr);
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    waiting[i]->take_finding(findings.benchmarks[i], options.measures_all);
  }
  // Where the first observed pair alone overruns the budget, a first measured one may too.
  const double left = budget - std::min(budget / 2, machine.now() - start);
  return {.stop = measure_all(measurements, options.run, left, machine, progress),
          .not_run = findings.not_run,
          .warnings = findings.warnings};
}

}  // namespace rlbench::measure

#include "lib/measure/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "lib/text/text.hpp"

namespace rlbench::measure {
namespace {

/// The share of the time that has passed, if every measurement ends at its next checkpoint.
std::optional<double> share_done(std::span<const BenchmarkMeasurement> measurements, double elapsed,
                                 std::optional<double> budget_seconds) {
  double known_seconds = 0;
  double known = 0;
  for (const auto& measurement : measurements) {
    known_seconds += measurement.seconds_per_pair().value_or(0);
    known += measurement.seconds_per_pair() ? 1 : 0;
  }
  if (known == 0) {
    return std::nullopt;
  }
  double total = elapsed;
  for (const auto& measurement : measurements) {
    total += static_cast<double>(measurement.pairs_left()) *
             measurement.seconds_per_pair().value_or(known_seconds / known);
  }
  return std::min(1.0, elapsed / std::min(total, budget_seconds.value_or(total)));
}

bool finished(const BenchmarkMeasurement& measurement) { return measurement.pairs_left() == 0; }

}  // namespace

model::StopReason measure_all(std::span<BenchmarkMeasurement> measurements,
                              const suite::RunOptions& options,
                              std::optional<double> budget_seconds, Machine& machine,
                              progress::Progress& progress) {
  const double start = machine.now();
  std::vector<BenchmarkMeasurement*> waiting;
  for (auto& measurement : measurements) {
    waiting.push_back(&measurement);
  }
  const auto gets_no_turn = [&](const BenchmarkMeasurement* measurement) {
    const double end = machine.now() - start + measurement->seconds_per_pair().value_or(0);
    return finished(*measurement) || (budget_seconds && end > *budget_seconds);
  };
  // The time may run out, so a suspect goes first, and keeps its turn until its next checkpoint.
  const auto is_urgent = [&](const BenchmarkMeasurement* measurement) {
    return budget_seconds && measurement->looks_slower();
  };
  progress.begin("Measuring " + text::counted(measurements.size(), "benchmark"));
  try {
    while (!waiting.empty()) {
      std::ranges::shuffle(waiting, machine.random);
      std::ranges::stable_partition(waiting, is_urgent);
      for (BenchmarkMeasurement* measurement : waiting) {
        for (bool more = true; more && !gets_no_turn(measurement);) {
          progress.update(share_done(measurements, machine.now() - start, budget_seconds),
                          fmt::format("{} of {} done, now {} ({})",
                                      std::ranges::count_if(measurements, finished),
                                      measurements.size(), measurement->samples().fullname,
                                      measurement->samples().pairs.size() + 1));
          const bool before_checkpoint = measurement->pairs_left() > 1;
          measurement->measure_next_pair(options, machine);
          more = before_checkpoint && is_urgent(measurement);
        }
      }
      std::erase_if(waiting, gets_no_turn);
    }
  } catch (const process::Interrupted&) {
    progress.finish("interrupted");
    return model::StopReason::interrupted;
  } catch (const Error&) {
    progress.finish("failed");
    throw;
  }
  const bool all_finished = std::ranges::all_of(measurements, finished);
  progress.finish(all_finished ? "done" : "out of budget");
  return all_finished ? model::StopReason::finished : model::StopReason::out_of_budget;
}

}  // namespace rlbench::measure

#include "lib/profile/sampled_pair.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <string>
#include <utility>

#include "lib/profile/sampled_suite.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::profile {
namespace {

// A sample is 16 KiB. These bound the memory that a pair takes, and the rate at which it fills.
constexpr double samples_per_pair = 2500;
constexpr double most_samples_per_pair = 10'000;
constexpr double shortest_period_seconds = 0.0004;

/// Of both sides. Where a kind of suite cannot tell it, the most that it can be.
double cpu_seconds(const model::PairSamples& pair) {
  double seconds = 0;
  for (const Side side : both_sides) {
    for (const auto& round : pair.sides[side].rounds) {
      seconds += round.cpu_seconds > 0 ? round.cpu_seconds : round.seconds * pair.cores;
    }
  }
  return seconds;
}

double period_for(const measure::BenchmarkMeasurement& measurement) {
  const auto& pair = measurement.samples().pairs.front();
  // A round that is a process may take far longer than it reports.
  const double whole =
      pair.sides.head.process_per_round ? measurement.seconds_per_pair().value_or(0) : 0;
  return std::max({cpu_seconds(pair) / samples_per_pair, whole / most_samples_per_pair,
                   shortest_period_seconds});
}

/// Python leaves the names of its functions in a file for perf, which nothing else removes.
struct PairWindows : Sides<RoundWindows> {
  PairWindows() = default;
  PairWindows(const PairWindows&) = delete;
  PairWindows& operator=(const PairWindows&) = delete;
  PairWindows(PairWindows&&) = delete;
  PairWindows& operator=(PairWindows&&) = delete;
  ~PairWindows() {
    for (const Side side : both_sides) {
      for (const pid_t process : (*this)[side].processes) {
        ::unlink(("/tmp/perf-" + std::to_string(process) + ".map").c_str());
      }
    }
  }
};

}  // namespace

SampledPair sample_pair(const measure::BenchmarkMeasurement& measurement, const PerfEvent& event,
                        const suite::RunOptions& options, measure::PairSetup& setup,
                        measure::Machine& machine) {
  // Each pair has a period of its own, so that none stays in step with the benchmark.
  const double period =
      period_for(measurement) * std::uniform_real_distribution(1.0, 1.5)(machine.random);
  PairWindows windows_of;
  Sampler sampler(event, period);
  Sides<std::optional<SampledSuite>> suites;
  auto sides = measurement.built();
  for (const Side side : both_sides) {
    if (auto& built = sides[side]) {
      built->suite = &suites[side].emplace(*built->suite, sampler, windows_of[side]);
    }
  }
  const auto pair = measure::measure_pair(sides, options, setup, machine);
  const auto trace = sampler.finish();
  windows_of.head.processes.insert_range(std::views::keys(trace.parents));

  SampledPair result{.lost_samples = trace.lost};
  Sides<double> calls;
  double samples = 0;
  for (const Side side : both_sides) {
    const auto& windows = windows_of[side];
    auto& counted = result.sides[side];
    // The rounds before the recorded ones were the warm-up.
    const auto recorded = [&](std::span<const Window> all) {
      return all.last(std::min(all.size(), pair.sides[side].rounds.size()));
    };
    counted.counts = count_within(trace, recorded(windows.rounds));
    samples += total_of(counted.counts);
    counted.deducted = count_within(trace, recorded(windows.controls));
    const auto iterations = pair.sides[side].iterations - windows.control_iterations;
    if (iterations < 0) {
      std::swap(counted.counts, counted.deducted);
    }
    calls[side] = static_cast<double>(std::abs(iterations) * std::ssize(recorded(windows.rounds)));
  }
  if (stats::work_changed(pair)) {
    calls.base *= pair.sides.base.items.value_or(1) / pair.sides.head.items.value_or(1);
  }
  // Both sides' cycles get one price. Rounds that hold set-up do not report the time of it.
  const double seconds = event.cycles && windows_of.head.controls.empty()
                             ? cpu_seconds(pair) / std::max(samples, 1.0)
                             : period;
  for (const Side side : both_sides) {
    result.sides[side].seconds_per_call = seconds / calls[side];
  }
  return result;
}

}  // namespace rlbench::profile

#include "lib/profile/sampled_pair.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <string>
#include <utility>

#include "lib/compare/estimator.hpp"
#include "lib/profile/sampled_suite.hpp"

namespace rlbench::profile {
namespace {

using compare::Side;
using compare::Sides;

// A sample is 16 KiB. These bound the memory that a pair takes, and the rate at which it fills.
constexpr double samples_per_pair = 2500;
constexpr double most_samples_per_pair = 10'000;
constexpr double shortest_period_seconds = 0.0004;

/// Of both sides. Where a kind of suite cannot tell it, the most that it can be.
double cpu_seconds(const compare::PairSamples& pair) {
  double seconds = 0;
  for (const Side side : compare::both_sides) {
    for (const auto& round : pair.sides[side].rounds) {
      seconds += round.cpu_seconds > 0 ? round.cpu_seconds : round.seconds * pair.cores;
    }
  }
  return seconds;
}

double period_for(const compare::Trial& trial) {
  const auto& pair = trial.pairs().front();
  // A round that is a process may take far longer than it reports.
  const bool process_per_round = pair.sides.head.private_bytes.empty();
  const double whole = process_per_round ? trial.seconds_per_pair().value_or(0) : 0;
  return std::max({cpu_seconds(pair) / samples_per_pair, whole / most_samples_per_pair,
                   shortest_period_seconds});
}

/// Python leaves the names of its functions in a file for perf, which nothing else removes.
struct Logs : Sides<Log> {
  Logs() = default;
  Logs(const Logs&) = delete;
  Logs& operator=(const Logs&) = delete;
  Logs(Logs&&) = delete;
  Logs& operator=(Logs&&) = delete;
  ~Logs() {
    for (const Side side : compare::both_sides) {
      for (const pid_t process : (*this)[side].processes) {
        ::unlink(("/tmp/perf-" + std::to_string(process) + ".map").c_str());
      }
    }
  }
};

}  // namespace

SampledPair sample_pair(const compare::Trial& trial, const Event& event,
                        const suite::Conditions& conditions, compare::Knowledge& knowledge,
                        std::mt19937_64& random) {
  // Each pair has a period of its own, so that none stays in step with the benchmark.
  const double period = period_for(trial) * std::uniform_real_distribution(1.0, 1.5)(random);
  Logs logs;
  Sampler sampler(event, period);
  Sides<std::optional<SampledSuite>> suites;
  auto entrants = trial.entrants();
  for (const Side side : compare::both_sides) {
    if (auto& entrant = entrants[side]) {
      entrant->suite = &suites[side].emplace(*entrant->suite_for_perf, sampler, logs[side]);
    }
  }
  const auto pair = compare::measure_pair(entrants, conditions, knowledge, random);
  const auto trace = sampler.finish();
  logs.head.processes.insert_range(std::views::keys(trace.parents));

  SampledPair result{.lost_samples = trace.lost};
  Sides<double> calls;
  double samples = 0;
  for (const Side side : compare::both_sides) {
    const auto& log = logs[side];
    auto& tally = result.sides[side];
    // The rounds before the recorded ones were the warm-up.
    const auto recorded = [&](std::span<const Window> all) {
      return all.last(std::min(all.size(), pair.sides[side].rounds.size()));
    };
    tally.counts = count_within(trace, recorded(log.rounds));
    samples += total_of(tally.counts);
    tally.deducted = count_within(trace, recorded(log.controls));
    const auto iterations = pair.sides[side].iterations - log.control_iterations;
    if (iterations < 0) {
      std::swap(tally.counts, tally.deducted);
    }
    calls[side] = static_cast<double>(std::abs(iterations) * std::ssize(recorded(log.rounds)));
  }
  if (compare::work_changed(pair)) {
    calls.base *= pair.sides.base.items.value_or(1) / pair.sides.head.items.value_or(1);
  }
  // Both sides' cycles get one price. Rounds that hold set-up do not report the time of it.
  const double seconds = event.cycles && logs.head.controls.empty()
                             ? cpu_seconds(pair) / std::max(samples, 1.0)
                             : period;
  for (const Side side : compare::both_sides) {
    result.sides[side].seconds_per_call = seconds / calls[side];
  }
  return result;
}

}  // namespace rlbench::profile

#include "lib/measure/pair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "lib/measure/side_runner.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::measure {
namespace {

constexpr double slice_seconds = 0.010;
// A probe goes on this long, for enough samples of the threads and a few tries at the speed.
constexpr double probe_seconds = 0.06;
// On average this many threads were ready to run: more than hand-overs between them explain.
constexpr double crowded = 1.25;

// A sliced round this much faster than a whole one got on while frozen, as a wait that spins does.
// That gives a half; the machine's own drift gives three quarters.
constexpr double too_fast = 0.62;

using SideRunners = std::vector<SideRunner>;

/// The fastest of a few unrecorded rounds, after a first call that may load or compile things.
double probe_seconds_per_call(SideRunner& runner, const Machine& machine) {
  std::int64_t iterations = runner.traits().batch;
  static_cast<void>(runner.run_unrecorded(iterations));
  double fastest = std::numeric_limits<double>::infinity();
  const double end = machine.now() + probe_seconds;
  for (bool settled = false; !settled;) {
    const auto round = runner.run_unrecorded(iterations);
    const double seconds = stats::net_seconds(round, runner.threads().parallel());
    fastest = std::min(fastest, seconds / static_cast<double>(iterations));
    constexpr std::int64_t most_iterations = 1'000'000'000;
    if (!runner.traits().single_call && seconds < shortest_round_seconds / 2 &&
        iterations < most_iterations) {
      iterations *= 4;
    } else {
      settled = machine.now() >= end;
    }
  }
  return fastest;
}

Plan probe(SideRunners& runners, double start_seconds, Sides<double>& seconds_per_call,
           const Machine& machine) {
  // With one side, the first is the last, and stands for both.
  const auto& first = runners.front().traits().calibrated;
  if (const auto& last = runners.back().traits().calibrated; first && last) {
    const bool base_first = runners.front().side() == Side::base;
    return plan_self_timed(
        {.base = base_first ? *first : *last, .head = base_first ? *last : *first});
  }
  Sides<std::int64_t> batch;
  bool single_call = false;
  bool slow_start = false;
  for (auto& runner : runners) {
    batch[runner.side()] = runner.traits().batch;
    single_call = single_call || runner.traits().single_call;
    slow_start = slow_start || runner.traits().slow_start;
    seconds_per_call[runner.side()] = probe_seconds_per_call(runner, machine);
  }
  if (runners.size() == 1) {
    const double alone = seconds_per_call[runners.front().side()];
    seconds_per_call = {.base = alone, .head = alone};
    batch.base = batch.head = runners.front().traits().batch;
  }
  return make_plan(seconds_per_call, single_call, slow_start ? start_seconds : 0, batch);
}

void warm_up(SideRunner& runner, const Plan& plan) {
  if (runner.traits().process_per_round) {
    return;
  }
  // The first round is always one call or batch, so that digests mean the same at every revision.
  const auto iterations = plan.iterations[runner.side()];
  const auto batch = runner.traits().batch;
  static_cast<void>(runner.run_unrecorded(batch));
  for (int done = iterations == batch ? 1 : 0; done < plan.warm_up_rounds; ++done) {
    static_cast<void>(runner.run_unrecorded(iterations));
  }
}

void learn(const SideRunners& runners, PairSetup& setup) {
  for (const auto& runner : runners) {
    const auto& threads = runner.threads();
    const auto& calibrated = runner.traits().calibrated;
    setup.parallel = setup.parallel || threads.parallel() || (calibrated && calibrated->threaded);
    setup.unsliceable = setup.unsliceable || threads.waits() || threads.escaped() ||
                        runner.traits().runs_while_frozen;
  }
}

/// Runs one round of each side, in alternating slices, starting with `first`.
void run_sliced(SideRunners& runners, std::size_t first) {
  std::array<bool, 2> ended{};
  for (std::size_t next = first; !ended[0] || !ended[1]; next = 1 - next) {
    ended.at(next) = ended.at(next) || runners[next].run_slice(slice_seconds);
  }
}

/// Random ABBA and BAAB blocks, which cancel a steady drift and cannot fall in step with a cycle.
void run_blocks(SideRunners& runners, int rounds, bool sliced, std::mt19937_64& random) {
  std::size_t first = 0;
  for (int round = 0; round < rounds; ++round) {
    first = round % 2 == 0 ? random() % 2 : 1 - first;
    if (sliced) {
      run_sliced(runners, first);
      continue;
    }
    for (std::size_t i = 0; i < runners.size(); ++i) {
      runners[(first + i) % runners.size()].run_round();
    }
  }
}

/// Whether threads queued for the one core that the side was given.
bool starved(const model::SideSamples& side) {
  double ready = 0;
  double seconds = 0;
  for (const auto& round : side.rounds) {
    ready += round.cpu_seconds + round.delay_seconds;
    seconds += round.seconds;
  }
  return ready > crowded * seconds;
}

bool advanced_while_frozen(const model::SideSamples& side, bool parallel, double seconds_per_call) {
  const double whole = seconds_per_call * static_cast<double>(side.iterations);
  return std::ranges::all_of(side.rounds, [&](const model::Round& round) {
    return stats::net_seconds(round, parallel) < too_fast * whole;
  });
}

void learn(const model::PairSamples& pair, Side side, PairSetup& setup) {
  const auto& samples = pair.sides[side];
  if (!pair.sliced) {
    setup.parallel = setup.parallel || starved(samples);
  } else if (advanced_while_frozen(samples, pair.parallel, setup.seconds_per_call[side])) {
    setup.unsliceable = true;
  }
  setup.warnings.insert_range(samples.metadata.warnings);
  if (std::ranges::any_of(samples.rounds, &model::Round::cut_short)) {
    setup.warnings.insert(
        "it exits with processes still running, which are killed untimed; end it with `wait` to "
        "time them");
  }
}

/// Both sides load their code at once, and are then set up one after the other.
SideRunners start(const suite::BuiltSides& built, const suite::RunOptions& options,
                  PairSetup& setup, Machine& machine) {
  auto order = both_sides;
  std::ranges::shuffle(order, machine.random);
  Sides<std::unique_ptr<suite::Runner>> started;
  for (const Side side : order) {
    if (const auto& own = built[side]; own && own->benchmark.skipped) {
      throw SideStopped(side, suite::Skipped(*own->benchmark.skipped));
    }
    if (const auto& own = built[side]; own && own->may_slice) {
      started[side] = own->suite->start(own->benchmark, options);
    }
  }
  SideRunners runners;
  for (const Side side : order) {
    if (const auto& own = built[side]) {
      auto runner =
          own->may_slice ? std::move(started[side]) : own->suite->start(own->benchmark, options);
      runners.emplace_back(side, std::move(runner), own->benchmark, options, machine);
      setup.unsliceable = setup.unsliceable || !own->may_slice;
    }
  }
  return runners;
}

/// Measures a pair, and returns it unless it showed its own method to be wrong.
std::optional<model::PairSamples> attempt(const suite::BuiltSides& built,
                                          const suite::RunOptions& options, PairSetup& setup,
                                          Machine& machine) {
  const double began = machine.now();
  auto runners = start(built, options, setup, machine);
  // Set-up and warm-up have all the cores, so that thread pools take their usual size.
  if (setup.plan) {
    for (auto& runner : runners) {
      warm_up(runner, *setup.plan);
    }
  } else {
    setup.plan = probe(runners, machine.now() - began, setup.seconds_per_call, machine);
  }
  const Plan plan = *setup.plan;
  learn(runners, setup);

  const auto cores = machine.cores();
  model::PairSamples pair{.parallel = setup.parallel,
                          .cores = setup.parallel ? static_cast<int>(cores.size()) : 1,
                          .sliced = plan.long_rounds && !setup.unsliceable && runners.size() == 2};
  const std::array core{cores.at(machine.random() % cores.size())};
  for (auto& runner : runners) {
    if (!pair.parallel) {
      runner.confine(core);
    }
    runner.start_recording(plan.iterations[runner.side()]);
  }
  try {
    run_blocks(runners, plan.rounds, pair.sliced, machine.random);
  } catch (const SideStopped& stop) {
    if (!pair.sliced) {
      throw;
    }
    // The two rounds overlap, so they may only have collided over a file or a port.
    setup.unsliceable = true;
    setup.warnings.insert(
        fmt::format("{} {} while the sides' rounds overlapped, so they were kept apart from then "
                    "on; if they share a file or a port, set slice = false",
                    name_of(stop.side), stop.what()));
    return std::nullopt;
  }

  learn(runners, setup);
  for (auto& runner : runners) {
    pair.sides[runner.side()] = runner.finish();
    learn(pair, runner.side(), setup);
  }
  const bool right = pair.parallel == setup.parallel && !(pair.sliced && setup.unsliceable);
  return right ? std::optional(std::move(pair)) : std::nullopt;
}

}  // namespace

model::PairSamples measure_pair(const suite::BuiltSides& built, const suite::RunOptions& options,
                                PairSetup& setup, Machine& machine) {
  // Each wrong method sets a flag for good, so only Ctrl-Z, whose pause a round may have been
  // charged with, makes this repeat more than twice.
  machine.was_resumed();
  while (true) {
    auto pair = attempt(built, options, setup, machine);
    if (!machine.was_resumed() && pair) {
      return *std::move(pair);
    }
  }
}

}  // namespace rlbench::measure

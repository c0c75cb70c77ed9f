#include "lib/measure/pair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "lib/measure/probe.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::measure {
namespace {

constexpr double slice_seconds = 0.010;
// On average this many threads were ready to run: more than hand-overs between them explain.
constexpr double crowded = 1.25;

// A sliced round this much faster than a whole one got on while frozen, as a wait that spins does.
// That gives a half; the machine's own drift gives three quarters.
constexpr double too_fast = 0.62;

using SideRunners = std::vector<SideRunner>;

void warm_up(SideRunner& runner, const Plan& plan) {
  if (runner.traits().process_per_round || plan.cold) {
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

/// One try at a pair.
class Attempt {
 public:
  Attempt(const suite::BuiltSides& built, const suite::RunOptions& options, PairSetup& setup,
          Machine& machine)
      : options_(&options), setup_(&setup), machine_(&machine) {
    for (const Side side : both_sides) {
      if (const auto& own = built[side]) {
        built_[side] = &*own;
        order_.push_back(side);
        setup.unsliceable = setup.unsliceable || !own->may_overlap;
        setup.apart = setup.apart || (!own->may_overlap && !setup.plan);
      }
    }
    std::ranges::shuffle(order_, machine.random);
    const auto cores = machine.cores();
    core_count_ = static_cast<int>(cores.size());
    core_ = cores.at(machine.random() % cores.size());
  }

  /// Returns the pair, unless it showed its own method to be wrong.
  std::optional<model::PairSamples> run() {
    for (const Side side : order_) {
      if (const auto& stopped = built_[side]->benchmark.stopped) {
        throw SideStopped(side, *stopped);
      }
    }
    if (!(setup_->apart && order_.size() > 1 ? run_apart() : run_together())) {
      return std::nullopt;
    }
    for (const Side side : order_) {
      learn(pair_, side, *setup_);
    }
    const bool right = pair_.parallel == setup_->parallel && !(pair_.sliced && setup_->unsliceable);
    return right ? std::optional(std::move(pair_)) : std::nullopt;
  }

 private:
  /// The sides load their code at once, and are then set up one after the other.
  SideRunners start(std::span<const Side> sides) {
    const double began = machine_->now();
    Sides<std::unique_ptr<suite::Runner>> started;
    for (const Side side : sides) {
      const auto& own = *built_[side];
      started[side] = own.suite->start(own.benchmark, *options_);
    }
    SideRunners runners;
    for (const Side side : sides) {
      runners.emplace_back(side, std::move(started[side]), built_[side]->benchmark, *options_,
                           *machine_);
    }
    start_seconds_ = machine_->now() - began;
    return runners;
  }

  /// Set-up and warm-up have all the cores, so that thread pools take their usual size.
  void probe_or_warm_up(SideRunners& runners) {
    for (auto& runner : runners) {
      if (setup_->plan) {
        warm_up(runner, *setup_->plan);
        continue;
      }
      const auto found = probe(runner, *machine_);
      // A side that is measured alone stands for both.
      probes_[runner.side()] = found;
      probes_[order_.size() == 1 ? other(runner.side()) : runner.side()] = found;
      setup_->seconds_per_call[runner.side()] = found.seconds_per_call;
      if (found.warning) {
        setup_->warnings.insert(*found.warning);
      }
    }
    learn(runners, *setup_);
  }

  void choose_method() {
    plan_ = setup_->plan.value_or(Plan());
    pair_.parallel = setup_->parallel;
    pair_.cores = setup_->parallel ? core_count_ : 1;
    pair_.sliced = plan_.long_rounds && !setup_->unsliceable && order_.size() > 1;
  }

  void record(SideRunners& runners) {
    for (auto& runner : runners) {
      if (!pair_.parallel) {
        runner.confine(std::array{core_});
      }
      runner.start_recording(plan_.iterations[runner.side()]);
    }
    run_blocks(runners, plan_.rounds, pair_.sliced, machine_->random);
  }

  void finish(SideRunners& runners) {
    learn(runners, *setup_);
    for (auto& runner : runners) {
      pair_.sides[runner.side()] = runner.finish();
    }
  }

  bool run_together() {
    const bool first = !setup_->plan;
    SideRunners runners;
    try {
      runners = start(order_);
    } catch (const SideStopped& stop) {
      if (!first || !stop.why.failed || order_.size() == 1) {
        throw;
      }
      // The sides may only have collided over a port or a lock. If so, each works alone.
      runners = start(std::array{stop.side});
      setup_->apart = setup_->unsliceable = true;
      setup_->warnings.insert(fmt::format(
          "{} {} while the other side was set up, so they were kept apart from then on; if they "
          "share a file or a port, set slice = false",
          name_of(stop.side), stop.what()));
      finish(runners);
      return false;
    }
    probe_or_warm_up(runners);
    if (first && setup_->plan.emplace(plan_for(probes_, start_seconds_)).cold) {
      finish(runners);
      return false;
    }
    choose_method();
    try {
      record(runners);
    } catch (const SideStopped& stop) {
      if (!pair_.sliced) {
        throw;
      }
      // The two rounds overlap, so they may only have collided over a file or a port.
      setup_->unsliceable = true;
      setup_->warnings.insert(
          fmt::format("{} {} while the sides' rounds overlapped, so they were kept apart from then "
                      "on; if they share a file or a port, set slice = false",
                      name_of(stop.side), stop.what()));
      return false;
    }
    finish(runners);
    return true;
  }

  /// Each side has a process of its own for the probe, since the plan must suit both.
  bool run_apart() {
    const bool first = !setup_->plan;
    if (!first) {
      choose_method();
    }
    for (const Side side : order_) {
      auto runners = start(std::array{side});
      if (runners.front().traits().process_per_round) {
        setup_->apart = false;  // Nothing outlives a round, so the rounds can alternate.
        return run_together();
      }
      probe_or_warm_up(runners);
      if (!first) {
        record(runners);
      }
      finish(runners);
    }
    if (first) {
      // The closer in time the sides are, the less drifts between them: no rounds are added.
      setup_->plan = plan_for(probes_, 0);
    }
    return !first;
  }

  Sides<const suite::BuiltBenchmark*> built_;
  const suite::RunOptions* options_;
  PairSetup* setup_;
  Machine* machine_;
  std::vector<Side> order_;
  int core_count_ = 1;
  int core_ = 0;
  double start_seconds_ = 0;
  Sides<Probe> probes_;
  Plan plan_;
  model::PairSamples pair_;
};

}  // namespace

model::PairSamples measure_pair(const suite::BuiltSides& built, const suite::RunOptions& options,
                                PairSetup& setup, Machine& machine) {
  // Each wrong method sets a flag for good, so only Ctrl-Z, whose pause a round may have been
  // charged with, makes this repeat more than a few times.
  machine.was_resumed();
  while (true) {
    auto pair = Attempt(built, options, setup, machine).run();
    if (!machine.was_resumed() && pair) {
      return *std::move(pair);
    }
  }
}

}  // namespace rlbench::measure

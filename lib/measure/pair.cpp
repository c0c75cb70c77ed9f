#include "lib/measure/pair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

namespace rlbench::measure {
namespace {

/// One try at a pair.
class Attempt {
 public:
  Attempt(const suite::BuiltSides& built, const suite::RunOptions& options, PairSetup& setup,
          Machine& machine, const Effort& effort)
      : options_(&options),
        setup_(&setup),
        machine_(&machine),
        rounds_(built.base && built.head, false, effort, setup, machine) {
    for (const Side side : both_sides) {
      if (const auto& own = built[side]) {
        built_[side] = &*own;
        order_.push_back(side);
        setup.unsliceable = setup.unsliceable || !own->may_overlap;
        setup.apart = setup.apart || (!own->may_overlap && !setup.plan);
      }
    }
    std::ranges::shuffle(order_, machine.random);
  }

  /// Returns the pair, unless it showed its own method to be wrong.
  std::optional<model::PairSamples> run() {
    for (const Side side : order_) {
      if (const auto& stopped = built_[side]->benchmark.stopped) {
        throw SideStopped(side, *stopped);
      }
    }
    const bool ran = setup_->apart && order_.size() > 1 ? run_apart() : run_together();
    return ran ? rounds_.result() : std::nullopt;
  }

 private:
  /// The sides load their code at once, and are then set up one after the other.
  SideRunners start(std::span<const Side> sides) {
    machine_->start_spending(&TimeSpent::start_ups);
    Sides<std::unique_ptr<suite::Runner>> started;
    for (const Side side : sides) {
      const auto& own = *built_[side];
      started[side] = own.suite->start({&own.benchmark, 1}, *options_);
    }
    SideRunners runners;
    for (const Side side : sides) {
      runners.emplace_back(side, std::move(started[side]), *options_, *machine_);
    }
    return runners;
  }

  void finish(SideRunners& runners) {
    rounds_.finish(runners);
    std::ranges::for_each(runners, &SideRunner::dismiss);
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
    rounds_.probe_or_warm_up(runners);
    if (first && rounds_.plan().cold) {
      finish(runners);
      return false;
    }
    rounds_.choose_method();
    try {
      rounds_.record(runners);
    } catch (const SideStopped& stop) {
      if (!rounds_.sliced()) {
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
      rounds_.choose_method();
    }
    for (const Side side : order_) {
      auto runners = start(std::array{side});
      if (runners.front().traits().process_per_round()) {
        setup_->apart = false;  // Nothing outlives a round, so the rounds can alternate.
        return run_together();
      }
      rounds_.probe_or_warm_up(runners);
      if (!first) {
        rounds_.record(runners);
      }
      finish(runners);
    }
    if (first) {
      rounds_.plan();
    }
    return !first;
  }

  Sides<const suite::BuiltBenchmark*> built_;
  const suite::RunOptions* options_;
  PairSetup* setup_;
  Machine* machine_;
  std::vector<Side> order_;
  PairRounds rounds_;
};

}  // namespace

model::PairSamples measure_pair(const suite::BuiltSides& built, const suite::RunOptions& options,
                                PairSetup& setup, Machine& machine, const Effort& effort) {
  // Each wrong method sets a flag for good, so only Ctrl-Z, whose pause a round may have been
  // charged with, makes this repeat more than a few times.
  machine.was_resumed();
  while (true) {
    auto pair = Attempt(built, options, setup, machine, effort).run();
    if (!machine.was_resumed() && pair) {
      return *std::move(pair);
    }
  }
}

}  // namespace rlbench::measure

#include "lib/measure/pass.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace rlbench::measure {

Pass::Pass(const Sides<std::vector<const suite::BuiltBenchmark*>>& benchmarks,
           suite::RunOptions options, Machine& machine)
    : options_(std::move(options)), machine_(&machine) {
  options_.forks = true;
  machine.start_spending(&TimeSpent::start_ups);
  for (const Side side : both_sides) {
    if (const auto& own = benchmarks[side]; !own.empty()) {
      const std::vector listed(std::from_range,
                               own | std::views::transform(&suite::BuiltBenchmark::benchmark));
      sides_.push_back(side);
      runners_[side] = own.front()->suite->start(listed, options_);
    }
  }
}

PassResult Pass::measure(std::size_t position, PairSetup& setup, const Effort& effort) {
  PassResult result;
  try {
    for (bool again = true; again;) {
      usable_ = false;
      machine_->was_resumed();
      // Two pools of threads that spin for the same cores take far longer than one after the other.
      auto runners = set_up(position, !setup.parallel && !follows_threads_, result);
      if (runners.size() < sides_.size()) {
        usable_ = runners.empty();
        return result;
      }
      PairRounds rounds(sides_.size() > 1, true, effort, setup, *machine_);
      rounds.probe_or_warm_up(runners);
      // A fork's first call is slowed by the pages that it copies, which would dilute a loss.
      const bool fit = !rounds.plan().cold && std::ranges::all_of(runners, [](const auto& each) {
        return each.traits().fork.process != 0;
      });
      if (fit) {
        rounds.choose_method();
        rounds.record(runners);
      }
      rounds.finish(runners);
      follows_threads_ = setup.parallel;
      usable_ = fit || rounds.plan().cold;
      result.pair = fit && !machine_->was_resumed() ? rounds.result() : std::nullopt;
      again = fit && !result.pair;
    }
  } catch (const SideStopped& stop) {
    result.stopped[stop.side] = stop.why;
  }
  return result;
}

/// If sides that are set up `at_once` collide, the benchmark fails here and gets fresh processes.
SideRunners Pass::set_up(std::size_t position, bool at_once, PassResult& result) {
  std::ranges::shuffle(sides_, machine_->random);
  machine_->start_spending(&TimeSpent::start_ups);
  for (const Side side : sides_) {
    on_side(side, [&] { runners_[side]->await_start(); });
  }
  machine_->start_spending(&TimeSpent::set_ups);
  const auto begin = [&](Side side) {
    on_side(side, [&] { runners_[side]->begin_set_up(position); });
  };
  if (at_once) {
    std::ranges::for_each(sides_, begin);
  }
  SideRunners runners;
  for (const Side side : sides_) {
    try {
      if (!at_once) {
        begin(side);
      }
      runners.emplace_back(side, runners_[side], options_, *machine_);
    } catch (const SideStopped& stop) {
      if (stop.why.failed) {
        throw;
      }
      result.stopped[side] = stop.why;
    }
  }
  return runners;
}

bool Pass::dismiss() {
  machine_->start_spending(&TimeSpent::start_ups);
  try {
    for (const Side side : sides_) {
      on_side(side, [&] { runners_[side]->dismiss(); });
    }
    return true;
  } catch (const SideStopped&) {
    return false;
  }
}

}  // namespace rlbench::measure

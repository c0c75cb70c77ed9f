#include "lib/measure/pass.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

namespace rlbench::measure {
namespace {

// A pool's idle threads may spin for 0.2 s, as those of Intel's OpenMP do, before they sleep.
constexpr int most_idle_checks = 15;
constexpr double idle_check_seconds = 0.02;
constexpr double idle_share = 0.02;

}  // namespace

Pass::Pass(std::span<const suite::BuiltSides> benchmarks, suite::RunOptions options,
           Machine& machine)
    : options_(std::move(options)), machine_(&machine), left_(benchmarks.size()) {
  machine.start_spending(&TimeSpent::start_ups);
  for (const Side side : both_sides) {
    std::vector<model::Benchmark> listed;
    suite::Suite* suite = nullptr;
    for (const auto& benchmark : benchmarks) {
      if (const auto& own = benchmark[side]) {
        listed.push_back(own->benchmark);
        suite = own->suite;
      }
    }
    if (suite != nullptr) {
      sides_.push_back(side);
      runners_[side] = suite->start(listed, options_);
    }
  }
}

PassOutcome Pass::measure_next(PairSetup& setup, const TurnSeconds& seconds) {
  PassOutcome outcome;
  usable_ = false;
  --left_;
  std::ranges::shuffle(sides_, machine_->random);
  try {
    await_start();
    Sides<std::set<pid_t>> threads;
    Sides<std::int64_t> bytes;
    for (const Side side : sides_) {
      const auto tasks = machine_->tasks_of(*runners_[side]);
      threads[side].insert_range(tasks | std::views::transform(&process::Task::thread));
      bytes[side] = machine_->memory_of(tasks).private_bytes;
    }
    const auto fresh = fresh_bytes_ ? *fresh_bytes_ : fresh_bytes_.emplace(bytes);
    // Two pools of threads that spin for the same cores take far longer than one after the other.
    auto runners = set_up(!setup.parallel && !has_thread_pool_, outcome);
    if (runners.size() < sides_.size()) {
      usable_ = runners.empty();
      return outcome;
    }
    run(runners, setup, seconds, outcome);
    has_thread_pool_ = has_thread_pool_ || setup.parallel;
    for (const Side side : sides_) {
      if (outcome.pair) {
        outcome.pair->sides[side].inherited_bytes = std::max(0L, bytes[side] - fresh[side]);
      }
      outcome.left_work_running =
          outcome.left_work_running || (left_ > 0 && left_work_running(side, threads[side]));
    }
    usable_ = true;
  } catch (const SideStopped& stop) {
    outcome.stopped[stop.side] = stop.why;
  }
  return outcome;
}

void Pass::await_start() {
  machine_->start_spending(&TimeSpent::start_ups);
  for (const Side side : sides_) {
    on_side(side, [&] { runners_[side]->await_start(); });
  }
}

/// If sides that are set up `at_once` collide, the benchmark fails here and is measured alone.
SideRunners Pass::set_up(bool at_once, PassOutcome& outcome) {
  for (const Side side : at_once ? sides_ : std::vector<Side>()) {
    machine_->set_frozen(*runners_[side], false);
    on_side(side, [&] { runners_[side]->begin_set_up(); });
  }
  SideRunners runners;
  for (const Side side : sides_) {
    try {
      runners.emplace_back(side, runners_[side], options_, *machine_);
    } catch (const SideStopped& stop) {
      if (stop.why.failed) {
        throw;
      }
      outcome.stopped[side] = stop.why;
    }
  }
  return runners;
}

void Pass::run(SideRunners& runners, PairSetup& setup, TurnSeconds seconds, PassOutcome& outcome) {
  machine_->was_resumed();
  PairRounds rounds(sides_.size() > 1, true, setup, *machine_);
  if (setup.plan && !setup.later_plan) {
    std::ranges::for_each(runners, &SideRunner::stop_watching);
  }
  rounds.probe_or_warm_up(runners);
  outcome.cold = std::ranges::any_of(runners, [](const auto& each) { return each.traits().cold; });
  if (!outcome.cold) {
    if (!setup.plan) {
      const auto plans = pass_plans_for(rounds.probes());
      if (setup.seconds_under(plans.first) > seconds.most) {
        setup.plan = plans.later;
        setup.postponed_plan = plans.first;
      } else {
        setup.plan = plans.first;
        setup.later_plan = plans.later;
      }
    }
    rounds.choose_method();
    seconds.spare = setup.postponed_plan ? 0 : seconds.spare;
    rounds.record(runners, seconds);
  }
  outcome.failed_cleaning_up = true;
  rounds.finish(runners);
  outcome.failed_cleaning_up = false;
  if (auto pair = rounds.result(); !outcome.cold && !machine_->was_resumed()) {
    outcome.pair = std::move(pair);
  }
}

bool Pass::left_work_running(Side side, const std::set<pid_t>& earlier_threads) {
  const auto new_threads = [&] {
    auto tasks = machine_->tasks_of(*runners_[side]);
    std::erase_if(tasks, [&](const auto& task) { return earlier_threads.contains(task.thread); });
    return tasks;
  };
  const auto cpu_seconds = [&](std::span<const process::Task> tasks) {
    return std::ranges::fold_left(tasks, 0.0, [&](double sum, const process::Task& task) {
      return sum + machine_->cpu_seconds_of(task);
    });
  };
  for (int check = 0; check < most_idle_checks; ++check) {
    const auto tasks = new_threads();
    if (tasks.empty()) {
      return false;
    }
    const double before = cpu_seconds(tasks);
    machine_->sleep(idle_check_seconds);
    if (cpu_seconds(tasks) - before < idle_share * idle_check_seconds &&
        !std::ranges::contains(new_threads(), 'R', &process::Task::state)) {
      return false;
    }
  }
  return true;
}

void Pass::dismiss() {
  machine_->start_spending(&TimeSpent::start_ups);
  usable_ = false;
  for (const Side side : sides_) {
    machine_->set_frozen(*runners_[side], false);
    on_side(side, [&] { runners_[side]->dismiss(); });
  }
}

std::vector<std::size_t> order_of_pass(std::span<const model::Benchmark* const> benchmarks,
                                       std::uint64_t number) {
  std::vector order(std::from_range, std::views::iota(std::size_t{0}, benchmarks.size()));
  // By a hash of the name, so that a new benchmark leaves the order of the others as it was.
  const auto salt = std::to_string((number + 1) / 2);
  const auto place = [&](std::size_t i) {
    return std::hash<std::string>()(salt + benchmarks[i]->fullname);
  };
  const auto together = [&](std::size_t one, std::size_t next) {
    return benchmarks[one]->shared_set_up == benchmarks[next]->shared_set_up;
  };
  for (const auto neighbours : order | std::views::chunk_by(together)) {
    std::ranges::sort(neighbours, {}, place);
  }
  if (number % 2 == 0) {
    std::ranges::reverse(order);
  }
  return order;
}

}  // namespace rlbench::measure

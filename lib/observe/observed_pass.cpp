#include "lib/observe/observed_pass.hpp"

#include <algorithm>
#include <cmath>

#include "lib/observe/observed_side.hpp"
#include "lib/process/tasks.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::observe {
namespace {

// A benchmark is observed for this long, or for this many calls, to meet work that recurs.
constexpr double observed_seconds = 0.025;
constexpr std::int64_t observed_calls = 1000;
constexpr double timed_round_seconds = 0.002;
// Sides that look different get up to this many timed rounds, to rule noise out.
constexpr std::size_t most_timed_rounds = 8;
constexpr double most_timed_seconds = 2;

/// The whole batches of calls that take about `seconds`.
std::int64_t calls_for(const suite::Traits& traits, double seconds, double seconds_per_call) {
  const double batches = seconds / (seconds_per_call * static_cast<double>(traits.batch));
  return traits.batch * (traits.repeats_calls() ? std::llround(std::clamp(batches, 1.0, 1e6)) : 1);
}

}  // namespace

ObservedPass::ObservedPass(const Sides<std::vector<const suite::BuiltBenchmark*>>& benchmarks,
                           const suite::RunOptions& options) {
  for (const Side side : both_sides) {
    if (!benchmarks[side].empty()) {
      sides_.push_back(std::make_unique<ObservedSide>(side, benchmarks[side], options));
    }
  }
}

ObservedPass::~ObservedPass() = default;

ObservedPair ObservedPass::observe(std::size_t position) {
  for (const auto& each : sides_) {
    each->begin_set_up(position);
  }
  std::ranges::for_each(sides_, &ObservedSide::await_set_up);
  run_rounds();
  std::ranges::for_each(sides_, &ObservedSide::begin_finish);
  ObservedPair pair;
  for (const auto& each : sides_) {
    pair[each->side()] = each->finish();
  }
  return pair;
}

/// Both sides make the same calls, so that they enter the same functions.
double ObservedPass::run_observed_calls() {
  double seconds_per_call = 1;
  const auto run_round = [&](double seconds) {
    const auto start = process::Clock::now();
    std::int64_t calls = 1;
    for (const auto& each : sides_) {
      calls = calls_for(each->traits(), seconds, seconds_per_call);
      each->begin_round(calls, false);
    }
    double slowest = 1e-9;
    for (const auto& each : sides_) {
      slowest = std::max(slowest, each->await_round());
    }
    seconds_per_call = slowest / static_cast<double>(calls);
    return std::pair(calls, std::max(slowest, process::seconds_since(start)));
  };
  run_round(0);  // The first call may take another path than the later ones.
  std::int64_t calls = 0;
  for (double spent = 0; spent < observed_seconds && calls < observed_calls &&
                         std::ranges::none_of(sides_, &ObservedSide::stopped);) {
    const auto next = static_cast<double>(std::min(8 * calls, observed_calls - calls));
    const auto [made, seconds] =
        run_round(std::min(observed_seconds - spent, next * seconds_per_call));
    calls += made;
    spent += seconds;
  }
  return seconds_per_call;
}

void ObservedPass::run_rounds() {
  const auto any_is = [&](auto holds) {
    return std::ranges::any_of(sides_, [&](const auto& each) { return holds(each->traits()); });
  };
  const bool is_cold =
      any_is([](const auto& traits) { return traits.round == suite::RoundKind::first_call; });
  const bool has_later_calls = !is_cold && !any_is(std::mem_fn(&suite::Traits::process_per_round));
  const double seconds_per_call = has_later_calls ? run_observed_calls() : 1;
  double spent = 0;
  const auto run_timed_round = [&](bool at_once) {
    for (const auto& each : sides_) {
      const auto& traits = each->traits();
      each->begin_round(traits.calibrated
                            ? traits.calibrated->calls
                            : calls_for(traits, timed_round_seconds, seconds_per_call),
                        true);
      spent += at_once ? 0 : each->await_round();
    }
    for (const auto& each : sides_) {
      spent += at_once ? each->await_round() : 0;
    }
  };
  run_timed_round(has_later_calls);
  for (std::size_t done = 1; !is_cold && done < most_timed_rounds && wants_another_round() &&
                             (done < 3 || spent < most_timed_seconds);
       ++done) {
    // Cores differ in speed. Threads that spin for one core can take very long, though.
    if (std::ranges::all_of(sides_, &ObservedSide::runs_one_thread)) {
      const auto cores = process::allowed_cores();
      for (const auto& each : sides_) {
        each->confine(cores.at(done % cores.size()));
      }
    }
    run_timed_round(false);
  }
}

bool ObservedPass::wants_another_round() const {
  if (std::ranges::any_of(sides_, &ObservedSide::stopped)) {
    return false;
  }
  const auto& first = sides_.front()->samples();
  // A side that is alone cannot tell whether it will look different.
  return sides_.size() == 1 ? stats::net_seconds(first, false) < observed_seconds
                            : speed_differs(first, sides_.back()->samples());
}

bool ObservedPass::usable() const { return std::ranges::all_of(sides_, &ObservedSide::usable); }

bool ObservedPass::dismiss() { return std::ranges::all_of(sides_, &ObservedSide::dismiss); }

}  // namespace rlbench::observe

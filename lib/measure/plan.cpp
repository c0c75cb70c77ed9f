#include "lib/measure/plan.hpp"

#include <algorithm>
#include <cmath>

namespace rlbench::measure {
namespace {

constexpr double long_round_seconds = 0.05;
constexpr double warm_up_seconds = 0.015;
// A stall is seen only if it recurs within one process's rounds.
constexpr double usual_rounds = 40;
// Per side: more rounds while they cost less than starting the processes, fewer past the most.
constexpr double least_seconds = 0.25;
constexpr double most_seconds = usual_rounds * long_round_seconds;
constexpr double most_rounds = 128;
// Rounds cost less than another pair would: each side gets this share of a slow start's time.
constexpr double share_of_start = 0.25;
constexpr double most_seconds_for_start = 10;
constexpr double most_warm_up_rounds = 8;
// Each run of a self-timed program is a fresh process, so a few average out what biases one.
constexpr double most_runs = 12;

// The later pairs in passes. In a shorter round, cold caches would start to dilute a loss.
constexpr double short_round_seconds = 0.0005;
constexpr double short_pair_seconds = 0.005;
constexpr double fewest_short_rounds = 6;
constexpr int most_short_warm_up_rounds = 3;

/// Equal counts spread a round's fixed cost equally, unless one side would then take far longer.
Sides<std::int64_t> equalised(std::int64_t base, std::int64_t head) {
  const auto [fewer, more] = std::minmax(base, head);
  return {.base = more <= 4 * fewer ? more : base, .head = more <= 4 * fewer ? more : head};
}

int whole_blocks(double rounds) { return std::max(2, 2 * static_cast<int>(rounds / 2)); }

/// The whole batches of calls that fill a round of at least `seconds`.
Sides<std::int64_t> iterations_to_fill(double seconds, Sides<double> seconds_per_call,
                                       bool single_call, Sides<std::int64_t> batch) {
  if (single_call) {
    return batch;
  }
  const auto batches = [&](Side side) {
    const double each = seconds_per_call[side] * static_cast<double>(batch[side]);
    return std::llround(std::clamp(std::ceil(seconds / each), 1.0, 1e9));
  };
  const auto equal = equalised(batches(Side::base), batches(Side::head));
  return {.base = equal.base * batch.base, .head = equal.head * batch.head};
}

double longer_round(const Plan& plan, Sides<double> seconds_per_call) {
  return std::max(seconds_per_call.base * static_cast<double>(plan.iterations.base),
                  seconds_per_call.head * static_cast<double>(plan.iterations.head));
}

}  // namespace

Plan make_plan(Sides<double> seconds_per_call, bool single_call, double start_seconds,
               Sides<std::int64_t> batch) {
  Plan plan{.iterations =
                iterations_to_fill(shortest_round_seconds, seconds_per_call, single_call, batch)};
  const double round = longer_round(plan, seconds_per_call);
  const double for_start = std::min(share_of_start * start_seconds, most_seconds_for_start);
  const double rounds =
      std::min({std::max(usual_rounds, std::max(least_seconds, for_start) / round),
                std::max(most_seconds, for_start) / round, most_rounds});
  plan.rounds = whole_blocks(rounds);
  plan.warm_up_rounds =
      static_cast<int>(std::min(std::ceil(warm_up_seconds / round), most_warm_up_rounds));
  plan.long_rounds = round > long_round_seconds;
  return plan;
}

PassPlans plan_passes(Sides<double> seconds_per_call, bool single_call, Sides<std::int64_t> batch,
                      bool starts_warm) {
  auto first = make_plan(seconds_per_call, single_call, 0, batch);
  first.rounds = std::min(first.rounds, whole_blocks(usual_rounds));
  auto later = first;
  later.iterations = iterations_to_fill(short_round_seconds, seconds_per_call, single_call, batch);
  const double round = longer_round(later, seconds_per_call);
  const double as_long = first.rounds * longer_round(first, seconds_per_call) / round;
  later.most_rounds = std::max(first.rounds, whole_blocks(std::min(as_long / 4, most_rounds)));
  later.rounds =
      first.long_rounds
          ? 2
          : whole_blocks(std::clamp(short_pair_seconds / round, fewest_short_rounds, usual_rounds));
  later.warm_up_rounds = first.long_rounds && starts_warm
                             ? 0
                             : std::min(first.warm_up_rounds, most_short_warm_up_rounds);
  return {.first = first, .later = later};
}

Plan plan_cold(Sides<double> seconds_per_call, Sides<std::int64_t> batch) {
  auto plan = make_plan(seconds_per_call, true, 0, batch);
  plan.rounds = 1;
  plan.cold = true;
  return plan;
}

Plan plan_self_timed(const Sides<suite::CalibratedTiming>& timings) {
  Plan plan{.iterations = equalised(timings.base.calls, timings.head.calls), .warm_up_rounds = 0};
  for (const Side side : both_sides) {
    plan.iterations[side] = timings[side].fixed ? timings[side].calls : plan.iterations[side];
  }
  const double run = std::max(timings.base.seconds_per_run, timings.head.seconds_per_run);
  plan.rounds = whole_blocks(std::min(most_runs, most_seconds / run));
  return plan;
}

}  // namespace rlbench::measure

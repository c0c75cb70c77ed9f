#include "lib/measure/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace rlbench::measure {
namespace {

// A side of a long pair goes on until it has had the calls or the seconds of each of these, so that
// quicker calls can show rarer stalls. The first is what pytest-benchmark gives them.
struct Enough {
  double calls = 0;
  double seconds = 0;
};
constexpr std::array<Enough, 2> enough_for_stalls{
    {{.calls = 1000, .seconds = 1}, {.calls = 1e12, .seconds = 0.08}}};
// A call that the compiler has removed takes no time, however often it is repeated.
constexpr double most_rounds = 1000;
constexpr double seconds_of_runs = 0.25;
// Each run of a self-timed program is a fresh process, so a few average out what biases one.
constexpr double usual_runs = 12;
// Past this length, a second run in a pair is too far from the first to cancel any drift.
constexpr double slow_run_seconds = 1;

// A side of a short pair.
constexpr double short_pair_seconds = 0.005;

// Pages that a fork shares are copied in its first rounds, and Python specialises its code there.
constexpr double warm_up_seconds = 0.003;
constexpr double most_warm_up_rounds = 6;
// A first call that takes under this many times as long as later ones needs no warm-up.
constexpr double hardly_longer = 1.1;

/// Equal counts spread a round's fixed cost equally, unless one side would then take far longer.
Sides<std::int64_t> equalised(std::int64_t base, std::int64_t head) {
  const auto [fewer, more] = std::minmax(base, head);
  return {.base = more <= 4 * fewer ? more : base, .head = more <= 4 * fewer ? more : head};
}

int whole_blocks(double rounds) { return std::max(2, 2 * static_cast<int>(rounds / 2)); }

/// The whole batches of calls that fill a round of at least `seconds`.
Sides<std::int64_t> iterations_to_fill(double seconds, const Sides<Pace>& paces) {
  const bool repeats = paces.base.traits.repeats_calls() && paces.head.traits.repeats_calls();
  const auto batches = [&](const Pace& pace) {
    const double each = pace.seconds_per_call * static_cast<double>(pace.traits.batch);
    return repeats ? std::llround(std::clamp(std::ceil(seconds / each), 1.0, 1e9)) : 1;
  };
  const auto equal = equalised(batches(paces.base), batches(paces.head));
  return {.base = equal.base * paces.base.traits.batch,
          .head = equal.head * paces.head.traits.batch};
}

Plan plan_self_timed(const Sides<suite::CalibratedTiming>& timings) {
  const double run = std::max(timings.base.seconds_per_run, timings.head.seconds_per_run);
  Plan plan{.iterations = equalised(timings.base.calls, timings.head.calls),
            .round_seconds = run,
            .long_pair_rounds = whole_blocks(std::min(usual_runs, seconds_of_runs / run))};
  if (run > slow_run_seconds) {
    plan.long_pair_rounds = plan.short_pair_rounds = 1;
  }
  for (const Side side : both_sides) {
    plan.iterations[side] = timings[side].fixed ? timings[side].calls : plan.iterations[side];
  }
  return plan;
}

}  // namespace

Plan make_plan(const Sides<Pace>& paces) {
  using suite::RoundKind;
  const auto& [base, head] = paces;
  if (base.traits.calibrated && head.traits.calibrated) {
    return plan_self_timed({.base = *base.traits.calibrated, .head = *head.traits.calibrated});
  }
  const auto either_is = [&](RoundKind kind) {
    return base.traits.round == kind || head.traits.round == kind;
  };
  const bool cold = either_is(RoundKind::first_call);
  const auto calls = iterations_to_fill(shortest_round_seconds, paces);
  const double round = std::max(base.seconds_per_call * static_cast<double>(calls.base),
                                head.seconds_per_call * static_cast<double>(calls.head));
  Plan plan{.iterations = calls, .round_seconds = round, .cold = cold};
  if (cold) {
    plan.long_pair_rounds = plan.short_pair_rounds = 1;
    return plan;
  }
  plan.slices_finely = base.self_contained && head.self_contained;
  plan.warm_up_rounds =
      static_cast<int>(std::min(std::ceil(warm_up_seconds / round), most_warm_up_rounds));
  plan.starts_warm = base.first_call_seconds < hardly_longer * base.seconds_per_call &&
                     head.first_call_seconds < hardly_longer * head.seconds_per_call;
  double rounds = rounds_for_stalls;
  // The untimed set-up of a single call may take far longer than the call.
  if (!either_is(RoundKind::single_call)) {
    const auto calls_per_round = static_cast<double>(std::min(calls.base, calls.head));
    for (const auto& enough : enough_for_stalls) {
      rounds = std::max(rounds, std::min(enough.calls / calls_per_round, enough.seconds / round));
    }
  }
  plan.long_pair_rounds =
      whole_blocks(std::min({rounds, most_seconds_for_stalls / round, most_rounds}));
  plan.short_pair_rounds =
      whole_blocks(std::min<double>(short_pair_seconds / round, rounds_for_stalls));
  return plan;
}

}  // namespace rlbench::measure

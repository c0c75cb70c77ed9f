#include "lib/measure/probe.hpp"

#include <algorithm>
#include <limits>

#include "lib/stats/estimator.hpp"

namespace rlbench::measure {
namespace {

// A probe goes on this long, for enough samples of the threads and a few tries at the speed.
constexpr double probe_seconds = 0.06;
constexpr double probe_seconds_in_pass = 0.006;
constexpr std::int64_t most_iterations = 1'000'000'000;

// A first call that takes this long, and this many times as long as later ones, may be the only
// one that does the work.
constexpr double notable_first_seconds = 0.1;
constexpr double notable_first_factor = 10;

}  // namespace

Probe probe(SideRunner& runner, const Machine& machine, bool in_pass) {
  Probe found{.traits = runner.traits()};
  if (found.traits.calibrated) {
    return found;
  }
  std::int64_t iterations = found.traits.batch;
  const auto seconds_per_call = [&] {
    const auto round = runner.run_unrecorded(iterations);
    return round.wall_seconds.value_or(stats::net_seconds(round, runner.threads().parallel())) /
           static_cast<double>(iterations);
  };
  // The first call may load or compile things.
  const double first = found.first_call_seconds = seconds_per_call();
  found.seconds_per_call = found.traits.cold ? first : std::numeric_limits<double>::infinity();
  const double end = machine.now() + (in_pass ? probe_seconds_in_pass : probe_seconds);
  for (bool settled = found.traits.cold; !settled;) {
    const double seconds = seconds_per_call();
    found.seconds_per_call = std::min(found.seconds_per_call, seconds);
    if (!found.traits.single_call && iterations < most_iterations &&
        seconds * static_cast<double>(iterations) < shortest_round_seconds / 2) {
      iterations *= 4;
    } else {
      settled = machine.now() >= end;
    }
  }
  if (first > std::max(notable_first_seconds, notable_first_factor * found.seconds_per_call)) {
    found.warning = found.traits.process_per_round
                        ? "its first run took far longer than the later ones, which alone are "
                          "judged; if only the first does the work, undo that in `prepare`"
                        : "its first call took far longer than the later ones, which alone are "
                          "judged";
  }
  return found;
}

PassPlans pass_plans_for(const Sides<Probe>& probes) {
  constexpr double hardly_longer = 1.1;
  const auto& [base, head] = probes;
  return plan_passes({.base = base.seconds_per_call, .head = head.seconds_per_call},
                     base.traits.single_call || head.traits.single_call,
                     {.base = base.traits.batch, .head = head.traits.batch},
                     std::ranges::all_of(both_sides, [&](Side side) {
                       return probes[side].first_call_seconds <
                              hardly_longer * probes[side].seconds_per_call;
                     }));
}

Plan plan_for(const Sides<Probe>& probes, double start_seconds) {
  const auto& base = probes.base.traits;
  const auto& head = probes.head.traits;
  if (base.calibrated && head.calibrated) {
    return plan_self_timed({.base = *base.calibrated, .head = *head.calibrated});
  }
  const auto pace = [](const Probe& each) {
    return each.traits.calibrated ? each.traits.calibrated->seconds_per_call
                                  : each.seconds_per_call;
  };
  const Sides<double> seconds{.base = pace(probes.base), .head = pace(probes.head)};
  const Sides<std::int64_t> batch{.base = base.batch, .head = head.batch};
  return base.cold || head.cold
             ? plan_cold(seconds, batch)
             : make_plan(seconds, base.single_call || head.single_call,
                         base.slow_start || head.slow_start ? start_seconds : 0, batch);
}

}  // namespace rlbench::measure

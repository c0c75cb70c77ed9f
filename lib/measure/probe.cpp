#include "lib/measure/probe.hpp"

#include <algorithm>
#include <limits>
#include <utility>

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

Pace probe(SideRunner& runner, const Machine& machine, bool in_pass) {
  Pace pace{.traits = runner.traits()};
  if (const auto& calibrated = pace.traits.calibrated) {
    pace.seconds_per_call = pace.first_call_seconds = calibrated->seconds_per_call;
    return pace;
  }
  std::int64_t iterations = pace.traits.batch;
  bool slept = true;
  const auto seconds_per_call = [&] {
    const auto round = runner.run_unrecorded(iterations);
    slept = round.slept;
    return round.wall_seconds.value_or(stats::net_seconds(round, runner.threads().parallel())) /
           static_cast<double>(iterations);
  };
  // The first call may load or compile things.
  pace.first_call_seconds = seconds_per_call();
  const bool cold = pace.traits.round == suite::RoundKind::first_call;
  pace.seconds_per_call = cold ? pace.first_call_seconds : std::numeric_limits<double>::infinity();
  const auto writes = runner.writes_if_alone();
  const double end = machine.now() + (in_pass ? probe_seconds_in_pass : probe_seconds);
  for (bool settled = cold, retried = false; !settled;) {
    const double seconds = seconds_per_call();
    pace.seconds_per_call = std::min(pace.seconds_per_call, seconds);
    if (pace.traits.repeats_calls() && iterations < most_iterations &&
        seconds * static_cast<double>(iterations) < shortest_round_seconds) {
      iterations *= 4;
    } else {
      // A round that took far longer than the first call may have met a stall, so it is tried
      // again.
      settled = machine.now() >= end && (pace.seconds_per_call < 2 * pace.first_call_seconds ||
                                         std::exchange(retried, true));
    }
  }
  pace.self_contained = !slept && writes && writes == runner.writes_if_alone();
  return pace;
}

std::optional<std::string> first_call_warning(const Pace& pace, double earlier_seconds) {
  if (std::max(pace.first_call_seconds, earlier_seconds) <=
      std::max(notable_first_seconds, notable_first_factor * pace.seconds_per_call)) {
    return std::nullopt;
  }
  return pace.traits.process_per_round()
             ? "its first run took far longer than the later ones, which alone are judged; if only "
               "the first does the work, undo that in `prepare`"
             : "its first call took far longer than the later ones, which alone are judged";
}

}  // namespace rlbench::measure

#pragma once

#include <cstdint>

#include "lib/suite/suite.hpp"

namespace rlbench::measure {

/// The shape of a benchmark's pairs.
struct Plan {
  /// Calls per round.
  Sides<std::int64_t> iterations{.base = 1, .head = 1};
  int warm_up_rounds = 1;
  /// The recorded rounds of each side: an even number, for ABBA blocks, unless the plan is cold.
  int rounds = 2;
  /// While the rounds scatter too much, more are added, up to this many in all.
  int most_rounds = 0;
  /// Rounds are long enough for the machine's speed to drift from one to the next.
  bool long_rounds = false;
  /// The one round of each process is its first call.
  bool cold = false;
};

/// A round shorter than this repeats its call: timers and cold caches would dominate it.
inline constexpr double shortest_round_seconds = 0.002;

/// The plan for calls of that length. `single_call` is whether either side forbids repeating the
/// call. `start_seconds` is what starting a pair costs, where that is worth more rounds. A side's
/// iterations are a multiple of its `batch`.
[[nodiscard]] Plan make_plan(Sides<double> seconds_per_call, bool single_call,
                             double start_seconds = 0,
                             Sides<std::int64_t> batch = {.base = 1, .head = 1});

/// A benchmark's first pair in passes is long enough to meet its stalls and leaks. The later ones
/// have only to find each process's speed.
struct PassPlans {
  Plan first;
  Plan later;
};

/// The plans for passes. The arguments are those of make_plan, and whether the first call is known
/// to take no longer than the others.
[[nodiscard]] PassPlans plan_passes(Sides<double> seconds_per_call, bool single_call,
                                    Sides<std::int64_t> batch, bool starts_warm);

/// The plan for a benchmark that is the first `batch` of calls in a process.
[[nodiscard]] Plan plan_cold(Sides<double> seconds_per_call, Sides<std::int64_t> batch);

/// The plan for programs that time their own loop: a few blocks of short runs, never sliced.
[[nodiscard]] Plan plan_self_timed(const Sides<suite::CalibratedTiming>& timings);

}  // namespace rlbench::measure

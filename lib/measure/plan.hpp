#pragma once

#include <cstdint>

#include "lib/suite/suite.hpp"

namespace rlbench::measure {

/// The shape of one benchmark's pairs.
struct Plan {
  /// Calls per round.
  Sides<std::int64_t> iterations{.base = 1, .head = 1};
  /// About how long a round of the slower side takes, with the start of its process if it has one.
  double round_seconds = 0;
  /// The rounds of each side that follow its first call and are not recorded.
  int warm_up_rounds = 0;
  /// Whether a short pair can do without even the first call.
  bool starts_warm = false;
  /// The fewest recorded rounds of each side. A long pair meets the benchmark's stalls and leaks,
  /// and a short one has only to find the speed of its processes. Rounds come in ABBA blocks.
  int long_pair_rounds = 2;
  int short_pair_rounds = 2;
  /// The one round of each process is its first call.
  bool cold = false;
  /// Both sides are self-contained, so even rounds of a few milliseconds may be sliced.
  bool slices_finely = false;

  [[nodiscard]] int rounds(bool is_long) const {
    return is_long ? long_pair_rounds : short_pair_rounds;
  }
  /// About how long those rounds take, on both sides together.
  [[nodiscard]] double seconds(bool is_long) const { return 2 * rounds(is_long) * round_seconds; }
};

/// What one side's unrecorded rounds showed.
struct Pace {
  suite::Traits traits;
  /// The time of a call in the fastest of them.
  double seconds_per_call = 0;
  double first_call_seconds = 0;
  /// It is one lasting thread that neither sleeps nor writes, so it cannot disturb the other side.
  bool self_contained = false;
};

/// A round repeats its call to fill this time. The closer the sides' rounds are, the less the
/// machine's speed changes between them; but in a shorter round, cold caches would dilute a loss.
inline constexpr double shortest_round_seconds = 0.0005;

/// A stall is seen only if it recurs within one process's rounds. Each side of a long pair gets at
/// least this many, unless they take longer than these seconds.
inline constexpr int rounds_for_stalls = 40;
inline constexpr double most_seconds_for_stalls = 2;

/// The plan that suits both sides.
[[nodiscard]] Plan make_plan(const Sides<Pace>& paces);

}  // namespace rlbench::measure

#pragma once

// How the time is shared out. In: what each benchmark still needs, and the seconds that are left,
// which may be infinite. Out: the benchmarks that get a pair next. These are pure functions.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace rlbench::measure {

/// What one benchmark still needs.
struct Need {
  std::size_t pairs_done = 0;
  /// About how many more pairs will decide it; 0 when it is over.
  std::size_t pairs_left = 0;
  /// About what its next pair and each later one will take; 0 before its first.
  double next_seconds = 0;
  double later_seconds = 0;
  /// What each of its passes takes to start and end, which the pass's benchmarks share.
  double start_seconds = 0;
  /// How far its estimate is past the threshold, as a log ratio. Above 0 it looks slower.
  double excess_loss = 0;
};

/// The positions of the benchmarks that get a pair in the next turn, the most urgent first: those
/// that look slower, those that have had no pair, and the quickest of those that can be decided in
/// time. Sharing the time among all might leave every one undecided.
[[nodiscard]] std::vector<std::size_t> next_turn(std::span<const Need> needs, double seconds_left);

/// Whether the benchmark at `position` may begin a pair now. One regression is enough to fail a
/// run, so the others must leave the time to decide the benchmark that looks slowest.
[[nodiscard]] bool may_begin(std::span<const Need> needs, std::size_t position,
                             double seconds_left);

/// About how long all the benchmarks will still take. Nothing before the first pair.
[[nodiscard]] std::optional<double> seconds_needed(std::span<const Need> needs);

}  // namespace rlbench::measure

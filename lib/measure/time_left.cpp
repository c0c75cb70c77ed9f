#include "lib/measure/time_left.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rlbench::measure {
namespace {

// Under the usual noise, passes clear a benchmark after about five pairs, and one that has had
// those after about three more.
constexpr double usual_pass_pairs = 5;
constexpr double more_pass_pairs = 3;
// A later pair in passes takes about this share of the time of the first.
constexpr double later_share = 0.35;

}  // namespace

std::optional<double> seconds_left(std::span<const BenchmarkMeasurement> measurements,
                                   double start_seconds) {
  double known_seconds = 0;
  double known = 0;
  for (const auto& each : measurements) {
    known_seconds += each.seconds_per_pair().value_or(0);
    known += each.seconds_per_pair() ? 1 : 0;
  }
  if (known == 0) {
    return std::nullopt;
  }
  double seconds = 0;
  double passes = 0;
  double in_passes = 0;
  for (const auto& each : measurements) {
    const auto left = static_cast<double>(each.pairs_left());
    const auto done = static_cast<double>(each.samples().pairs.size());
    const double per_pair = each.seconds_per_pair().value_or(known_seconds / known);
    if (left > 0 && each.in_passes() && each.takes_part(Side::base) &&
        each.takes_part(Side::head)) {
      const double pairs = std::max(usual_pass_pairs - done, more_pass_pairs);
      seconds += done > 1 ? per_pair * pairs : per_pair * ((1 - done) + (later_share * pairs));
      passes = std::max(passes, pairs);
      ++in_passes;
    } else {
      const bool starts_anew = each.samples().suspect && each.samples().set_aside.empty();
      seconds += left * (per_pair + (starts_anew ? start_seconds : 0));
    }
  }
  // The more benchmarks there are, the longer the unluckiest of them takes.
  return seconds + (start_seconds * (passes + std::log2(1 + in_passes)));
}

std::string describe(const TimeSpent& spent) {
  return fmt::format(
      "Time spent: builds {:.1f}s, start-ups {:.1f}s, set-ups {:.1f}s, rounds {:.1f}s",
      spent.builds, spent.start_ups, spent.set_ups, spent.rounds);
}

}  // namespace rlbench::measure

#include "lib/measure/time_left.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

#include "lib/stats/estimator.hpp"

namespace rlbench::measure {
namespace {

// Under the usual noise, passes clear a benchmark after about five pairs, and one that has had
// those after about three more.
constexpr double usual_pass_pairs = 5;
constexpr double more_pass_pairs = 3;
double passes_left(const BenchmarkMeasurement& each) {
  return std::max(usual_pass_pairs - static_cast<double>(each.samples().pairs.size()),
                  more_pass_pairs);
}

double seconds_for(double passes, const BenchmarkMeasurement& each) {
  return each.seconds_per_pass(false) + ((passes - 1) * each.seconds_per_pass(true));
}

/// What a benchmark still needs of a budget, without the starts of its passes.
struct Need {
  const BenchmarkMeasurement* of = nullptr;
  bool looks_slower = false;
  double passes = 0;
  double seconds = 0;
};

Need need_of(const BenchmarkMeasurement* each) {
  Need need{.of = each, .looks_slower = each->looks_slower()};
  const auto values = stats::log_ratios(each->samples());
  if (need.looks_slower) {
    // Its next pair may make it a suspect, or show the others to have been noise.
    need.passes = 1;
  } else {
    need.passes = values.size() < stats::first_look_in_passes
                      ? passes_left(*each)
                      : static_cast<double>(stats::passes_to_clear(values, each->rule()));
  }
  need.seconds = seconds_for(need.passes, *each);
  return need;
}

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
    const double per_pair = each.seconds_per_pair().value_or(known_seconds / known);
    if (left > 0 && each.in_passes() && each.takes_part(Side::base) &&
        each.takes_part(Side::head)) {
      // The later pairs of one that is not yet known take about twice as long as its first, in all.
      seconds += each.seconds_per_pair() ? seconds_for(passes_left(each), each) : 3 * per_pair;
      passes = std::max(passes, passes_left(each));
      ++in_passes;
    } else {
      const bool starts_anew = each.samples().suspect && each.samples().set_aside.empty();
      seconds += left * (per_pair + (starts_anew ? start_seconds : 0));
    }
  }
  // The more benchmarks there are, the longer the unluckiest of them takes.
  return seconds + (start_seconds * (passes + std::log2(1 + in_passes)));
}

std::vector<BenchmarkMeasurement*> those_that_fit(std::vector<BenchmarkMeasurement*> members,
                                                  double seconds, double start_seconds) {
  std::vector needs(std::from_range, members | std::views::transform(need_of));
  std::ranges::stable_sort(
      needs, {}, [](const Need& each) { return std::pair(!each.looks_slower, each.seconds); });
  std::set<const BenchmarkMeasurement*> chosen;
  double passes = 0;
  for (const auto& need : needs) {
    const double cost = need.seconds + (std::max(0.0, need.passes - passes) * start_seconds);
    if (cost <= seconds || need.looks_slower) {
      chosen.insert(need.of);
      seconds -= cost;
      passes = std::max(passes, need.passes);
    }
  }
  // Luck may yet decide some, and the time has no other use.
  if (chosen.empty()) {
    return members;
  }
  std::erase_if(members, [&](const auto* each) { return !chosen.contains(each); });
  return members;
}

std::string describe(const TimeSpent& spent) {
  return fmt::format(
      "Time spent: builds {:.1f}s, start-ups {:.1f}s, set-ups {:.1f}s, rounds {:.1f}s",
      spent.builds, spent.start_ups, spent.set_ups, spent.rounds);
}

}  // namespace rlbench::measure

#include "lib/measure/budget.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace rlbench::measure {
namespace {

// The time that is kept for a likely regression, as a multiple of what it is expected to take with
// one pair to spare.
constexpr double reserve_factor = 1.25;

double seconds_of_pairs(const Need& need) {
  return need.next_seconds + ((static_cast<double>(need.pairs_left) - 1) * need.later_seconds);
}

double seconds_of_starts(const Need& need) {
  return static_cast<double>(need.pairs_left) * need.start_seconds;
}

/// Above 0 for an undecided benchmark that looks slower, and the higher the surer that is.
double suspicion(const Need& need) {
  const double evidence = need.excess_loss * std::sqrt(static_cast<double>(need.pairs_done));
  return need.pairs_left == 0 ? 0 : std::max(0.0, evidence);
}

}  // namespace

std::vector<std::size_t> next_turn(std::span<const Need> needs, double seconds_left) {
  std::vector<std::size_t> waiting;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (needs[i].pairs_left > 0 && needs[i].start_seconds + needs[i].next_seconds <= seconds_left) {
      waiting.push_back(i);
    }
  }
  std::ranges::stable_sort(waiting, {}, [&](std::size_t i) {
    return std::tuple(-suspicion(needs[i]), seconds_of_pairs(needs[i]));
  });
  std::vector<std::size_t> chosen;
  double starts_paid = 0;
  for (const std::size_t i : waiting) {
    const auto& need = needs[i];
    const double starts = std::max(starts_paid, seconds_of_starts(need));
    const double seconds = seconds_of_pairs(need) + starts - starts_paid;
    if (seconds <= seconds_left || need.pairs_done == 0 || suspicion(need) > 0) {
      chosen.push_back(i);
      seconds_left -= seconds;
      starts_paid = starts;
    }
  }
  // Luck may yet decide some, and the time has no other use.
  return chosen.empty() ? waiting : chosen;
}

bool may_begin(std::span<const Need> needs, std::size_t position, double seconds_left) {
  if (std::isinf(seconds_left)) {
    return true;
  }
  const auto& slowest = *std::ranges::max_element(needs, {}, suspicion);
  const auto& own = needs[position];
  if (suspicion(slowest) == 0 || &slowest == &own) {
    return own.next_seconds <= seconds_left;
  }
  const double seconds = own.pairs_done == 0 ? slowest.later_seconds : own.next_seconds;
  const double spare_pair = slowest.later_seconds + slowest.start_seconds;
  const double reserve = seconds_of_pairs(slowest) + seconds_of_starts(slowest) + spare_pair;
  return seconds + (reserve_factor * reserve) <= seconds_left;
}

std::optional<double> seconds_needed(std::span<const Need> needs) {
  double known_seconds = 0;
  double known = 0;
  double unknown = 0;
  double starts = 0;
  for (const auto& need : needs) {
    known += need.pairs_done > 0 ? 1 : 0;
    if (need.pairs_left > 0) {
      unknown += need.pairs_done == 0 ? 1 : 0;
      known_seconds += seconds_of_pairs(need);
      starts = std::max(starts, seconds_of_starts(need));
    }
  }
  // A first pair takes about as long as all the later ones.
  return known == 0 ? std::nullopt
                    : std::optional(starts + (known_seconds * (1 + (2 * unknown / known))));
}

}  // namespace rlbench::measure

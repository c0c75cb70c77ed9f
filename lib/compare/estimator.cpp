#include "lib/compare/estimator.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace rlbench::compare {
namespace {

/// Totals, not medians: a stall that recurs is part of a benchmark's speed.
double serial_log_ratio(const PairSamples& pair) {
  Sides<double> total;
  for (const Side side : both_sides) {
    for (const auto& round : pair.sides[side].rounds) {
      total[side] += net_seconds(round, false);
    }
  }
  return std::log(total.base / total.head);
}

double parallel_log_ratio(const PairSamples& pair) {
  std::vector<double> ratios;
  for (const auto& [base, head] : std::views::zip(pair.sides.base.rounds, pair.sides.head.rounds)) {
    ratios.push_back(std::log(base.seconds / head.seconds));
  }
  return median(ratios);
}

}  // namespace

double net_seconds(const suite::Round& round, bool parallel) {
  if (parallel || round.cpu_seconds <= 0) {
    return round.seconds;
  }
  const double running = std::min(round.cpu_seconds, round.seconds);
  // A round that never slept was either running or held back: by the run queue, which we see, or
  // by a hypervisor or a CPU quota, which we do not.
  return round.slept ? std::max(round.seconds - round.delay_seconds, running) : running;
}

bool work_changed(const PairSamples& pair) {
  const auto& [base, head] = pair.sides;
  return base.items && head.items && base.items != head.items;
}

double log_ratio(const PairSamples& pair) {
  const auto work = [per_item = work_changed(pair)](const SideSamples& side) {
    return static_cast<double>(side.iterations) * (per_item ? side.items.value_or(1) : 1);
  };
  return (pair.parallel ? parallel_log_ratio(pair) : serial_log_ratio(pair)) +
         std::log(work(pair.sides.head) / work(pair.sides.base));
}

double to_percent(double log_ratio) {
  // Keeps the end of a very wide interval finite.
  constexpr double largest = 30;
  return 100 * std::expm1(std::min(log_ratio, largest));
}

double from_percent(double change_pct) { return std::log1p(change_pct / 100); }

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

}  // namespace rlbench::compare

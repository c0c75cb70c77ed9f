#include "lib/stats/parallelism.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "lib/stats/estimator.hpp"

namespace rlbench::stats {
namespace {

// Both are well beyond what chance does to the threads of unchanged code.
constexpr double fewer_threads = 0.85;
constexpr double fewer_cores = 0.75;
// Threads that had this many cores at once would be clearly slower one after the other.
constexpr double cores_that_show = 1.3;
// This many calm rounds tell what a quiet machine would.
constexpr std::size_t enough_calm_rounds = 10;

/// How many of a side's threads were on a core, and how many wanted one, on average.
struct Threads {
  double running = 0;
  double ready = 0;
};

Threads threads_of(const model::PairSamples& pair, Side side) {
  double seconds = 0;
  double cpu_seconds = 0;
  double delay_seconds = 0;
  for (const auto& round : pair.sides[side].rounds) {
    seconds += round.seconds;
    cpu_seconds += round.cpu_seconds;
    delay_seconds += round.delay_seconds;
  }
  // Threads beyond the cores gain nothing; but even on one core, two stand for parallel work.
  return {
      .running = cpu_seconds / seconds,
      .ready = std::min<double>((cpu_seconds + delay_seconds) / seconds, std::max(pair.cores, 2))};
}

/// The log ratios of the adjacent rounds that other programs left alone.
std::vector<double> calm_log_ratios(const model::PairSamples& pair) {
  const auto work = [&](const model::SideSamples& side) {
    return static_cast<double>(side.iterations) * (work_changed(pair) ? side.items.value_or(1) : 1);
  };
  std::vector<double> ratios;
  for (const auto& [base, head] : std::views::zip(pair.sides.base.rounds, pair.sides.head.rounds)) {
    if (both_calm(base, head, pair.cores)) {
      ratios.push_back(
          std::log(base.seconds / head.seconds * work(pair.sides.head) / work(pair.sides.base)));
    }
  }
  return ratios;
}

}  // namespace

HiddenLoss lost_parallelism(std::span<const model::PairSamples> pairs, double threshold_pct) {
  std::vector<double> ready_ratios;
  std::vector<double> shares_given;
  std::vector<double> cores_given;
  std::vector<double> calm_ratios;
  for (const auto& pair : pairs) {
    if (!pair.parallel || !pair.both_ran()) {
      continue;
    }
    const auto base = threads_of(pair, Side::base);
    if (const auto head = threads_of(pair, Side::head); base.running > 0 && head.running > 0) {
      ready_ratios.push_back(head.ready / base.ready);
      shares_given.push_back(base.running / base.ready);
      cores_given.push_back(base.running);
      calm_ratios.append_range(calm_log_ratios(pair));
    }
  }
  if (shares_given.empty() || median(shares_given) >= fewer_cores) {
    return HiddenLoss::none;
  }
  if (median(ready_ratios) < fewer_threads) {
    return HiddenLoss::likely;
  }
  const bool wants_cores = std::ranges::any_of(pairs, [](const model::PairSamples& pair) {
    return pair.threads_overlap ||
           std::ranges::any_of(pair.sides.base.rounds, [](const auto& each) {
             return each.cpu_seconds > cores_that_show * each.seconds;
           });
  });
  const bool calm_rounds_pass = calm_ratios.size() >= enough_calm_rounds &&
                                median(calm_ratios) > from_percent(-threshold_pct);
  return wants_cores && median(cores_given) < cores_that_show && !calm_rounds_pass
             ? HiddenLoss::possible
             : HiddenLoss::none;
}

}  // namespace rlbench::stats

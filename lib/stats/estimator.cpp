#include "lib/stats/estimator.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace rlbench::stats {
namespace {

// Tuned by replaying recordings of the threaded workloads; see CONTRIBUTING.md.
constexpr double ambient_disturbance = 0.05;
constexpr double calm_disturbance = 0.2;
constexpr double quiet_share = 0.8;

/// Totals, not medians: a stall that recurs is part of a benchmark's speed.
double total_log_ratio(const model::PairSamples& pair) {
  return std::log(net_seconds(pair.sides.base, pair.parallel) /
                  net_seconds(pair.sides.head, pair.parallel));
}

/// At most how many cores other programs took from a round, on average. Its threads also queue
/// behind each other, but other programs can have had only the core time that it left unused.
double disturbance(const model::Round& round, int cores) {
  return std::max(0.0, std::min(round.delay_seconds / round.seconds,
                                cores - (round.cpu_seconds / round.seconds)));
}

struct Weighted {
  double value = 0;
  double weight = 0;
};

double weighted_median(std::vector<Weighted> entries) {
  std::ranges::sort(entries, {}, &Weighted::value);
  // From both ends, so that exchanging the sides changes only the sign.
  const auto halfway = [](auto&& ordered) {
    double left = 0;
    for (const auto& entry : ordered) {
      left += entry.weight / 2;
    }
    return std::ranges::find_if(ordered,
                                [&](const Weighted& entry) { return (left -= entry.weight) <= 0; })
        ->value;
  };
  return (halfway(entries) + halfway(entries | std::views::reverse)) / 2;
}

/// What a disturbance costs threads that wait for each other cannot be subtracted. Totals, which
/// see stalls, then serve only on a quiet machine; on a busy one, the typical ratio of adjacent
/// rounds does, trusting the calm ones most.
double parallel_log_ratio(const model::PairSamples& pair) {
  Sides<double> calm_total;
  double calm_count = 0;
  std::vector<Weighted> ratios;
  for (const auto& [base, head] : std::views::zip(pair.sides.base.rounds, pair.sides.head.rounds)) {
    const double on_base = disturbance(base, pair.cores);
    const double on_head = disturbance(head, pair.cores);
    ratios.push_back({.value = std::log(base.seconds / head.seconds),
                      .weight = 1 / (ambient_disturbance + on_base + on_head)});
    if (both_calm(base, head, pair.cores)) {
      calm_total.base += base.seconds;
      calm_total.head += head.seconds;
      ++calm_count;
    }
  }
  return calm_count >= quiet_share * static_cast<double>(ratios.size())
             ? std::log(calm_total.base / calm_total.head)
             : weighted_median(std::move(ratios));
}

}  // namespace

double net_seconds(const model::Round& round, bool parallel) {
  if (parallel || round.on_gpu || round.cpu_seconds <= 0) {
    return round.seconds;
  }
  const double running = std::min(round.cpu_seconds, round.seconds);
  // A round that never slept was either running or held back: by the run queue, which we see, or
  // by a hypervisor or a CPU quota, which we do not.
  return round.slept ? std::max(round.seconds - round.delay_seconds, running) : running;
}

double net_seconds(const model::SideSamples& side, bool parallel) {
  double total = 0;
  for (const auto& round : side.rounds) {
    total += net_seconds(round, parallel);
  }
  return total;
}

bool work_changed(const model::PairSamples& pair) {
  return work_changed(pair.sides.base, pair.sides.head);
}

std::optional<std::string> why_figures_clash(const model::PairSamples& pair) {
  const auto& base = pair.sides.base.metadata;
  const auto& head = pair.sides.head.metadata;
  if (pair.both_ran() && base.figure_unit != head.figure_unit) {
    return "the unit of its figure changed from '" + base.figure_unit + "' to '" +
           head.figure_unit + "'; have it print in one unit";
  }
  if (pair.both_ran() && base.lazy_result.empty() != head.lazy_result.empty()) {
    return "only on " + std::string(head.lazy_result.empty() ? "base" : "head") +
           " does its call return a lazy " + base.lazy_result + head.lazy_result +
           ", whose work is not timed";
  }
  return std::nullopt;
}

bool both_calm(const model::Round& base, const model::Round& head, int cores) {
  return std::max(disturbance(base, cores), disturbance(head, cores)) < calm_disturbance;
}

double log_ratio(const model::PairSamples& pair) {
  const auto work = [per_item = work_changed(pair)](const model::SideSamples& side) {
    return static_cast<double>(side.iterations) * (per_item ? side.items.value_or(1) : 1);
  };
  // The turns of sliced rounds already share out the disturbances.
  return (pair.parallel && !pair.sliced ? parallel_log_ratio(pair) : total_log_ratio(pair)) +
         std::log(work(pair.sides.head) / work(pair.sides.base));
}

double error_within(const model::SideSamples& base, const model::SideSamples& head, bool parallel) {
  Sides<std::vector<double>> seconds;
  for (const auto& [on_base, on_head] : std::views::zip(base.rounds, head.rounds)) {
    seconds.base.push_back(net_seconds(on_base, parallel));
    seconds.head.push_back(net_seconds(on_head, parallel));
  }
  const Sides<double> usual{.base = mean(seconds.base), .head = mean(seconds.head)};
  std::vector<double> gaps;
  for (const auto& [on_base, on_head] : std::views::zip(seconds.base, seconds.head)) {
    gaps.push_back((on_base / usual.base) - (on_head / usual.head));
  }
  return standard_deviation(gaps) / std::sqrt(static_cast<double>(gaps.size()));
}

double bias_of_processes(std::span<const model::PairSamples> pairs) {
  std::vector<double> values;
  std::vector<double> variances;
  for (const auto& pair : pairs) {
    if (pair.both_ran() && pair.sides.base.rounds.size() > 1) {
      values.push_back(log_ratio(pair));
      variances.push_back(
          std::pow(error_within(pair.sides.base, pair.sides.head, pair.parallel), 2));
    }
  }
  return values.size() < 3
             ? 0
             : std::sqrt(std::max(0.0, std::pow(standard_deviation(values), 2) - mean(variances)));
}

double late_effect(const model::PairSamples& pair) {
  std::vector<double> ratios;
  for (const auto& [base, head] : std::views::zip(pair.sides.base.rounds, pair.sides.head.rounds)) {
    ratios.push_back(std::log(net_seconds(base, pair.parallel) / net_seconds(head, pair.parallel)));
  }
  ratios.resize((ratios.size() + 2) / 3);
  return std::abs(total_log_ratio(pair) - median(std::move(ratios)));
}

std::optional<double> first_call_cost(const model::PairSamples& pair, Side side) {
  const auto& own = pair.sides[side];
  if (!own.first_call_seconds || own.rounds.empty()) {
    return std::nullopt;
  }
  return std::max(0.0, *own.first_call_seconds - (net_seconds(own.rounds.back(), pair.parallel) /
                                                  static_cast<double>(own.iterations)));
}

bool first_call_grew(double base_cost, double head_cost, const model::PairSamples& pair) {
  constexpr double far_more = 3;
  constexpr double noticeable_seconds = 0.05;
  return head_cost >= (far_more * base_cost) + noticeable_seconds &&
         head_cost >= pair.sides.head.rounds.back().seconds;
}

std::vector<double> log_ratios(const model::BenchmarkSamples& samples) {
  std::vector<double> values;
  for (const auto& pair : samples.pairs) {
    if (pair.both_ran()) {
      values.push_back(log_ratio(pair));
    }
  }
  return values;
}

double to_percent(double log_ratio) {
  // Keeps the end of a very wide interval finite.
  constexpr double largest = 30;
  return 100 * std::expm1(std::min(log_ratio, largest));
}

double from_percent(double change_pct) { return std::log1p(change_pct / 100); }

}  // namespace rlbench::stats

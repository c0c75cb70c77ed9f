#include "lib/compare/rule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/compare/estimator.hpp"
#include "lib/compare/student.hpp"

namespace rlbench::compare {
namespace {

// The chance of a wrong claim in one direction, spent evenly over the looks.
constexpr double alpha_per_look = 0.05 / looks.size();
// Binary layout alone moves a benchmark this much, so a smaller change is never claimed.
constexpr double layout_pct = 1;
constexpr int most_pairs_worth_naming = 10000;

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

struct Summary {
  double mean = 0;
  double deviation = 0;
  std::size_t pairs = 0;

  [[nodiscard]] double margin(double alpha) const {
    const auto count = static_cast<double>(pairs);
    return student_critical_value(count - 1, alpha) * deviation / std::sqrt(count);
  }
};

Summary summarise(std::span<const double> log_ratios) {
  return {.mean = mean_of(log_ratios),
          .deviation = standard_deviation(log_ratios),
          .pairs = log_ratios.size()};
}

Judgement make(Verdict verdict, double mean, double margin) {
  return {.verdict = verdict,
          .change_pct = to_percent(mean),
          .interval_pct = std::array{to_percent(mean - margin), to_percent(mean + margin)}};
}

std::optional<Judgement> decide(const Summary& summary, const Gate& gate, bool last) {
  const double mean = summary.mean;
  const double loss = from_percent(-gate.threshold_pct);
  const double gain = from_percent(gate.threshold_pct);
  const double claim = summary.margin(
      alpha_per_look / static_cast<double>(std::max<std::size_t>(gate.benchmarks, 1)));
  if (mean + claim < loss || (last && mean < loss && mean + claim < from_percent(-layout_pct))) {
    return make(Verdict::regression, mean, claim);
  }
  if (mean - claim > gain || (last && mean > gain && mean - claim > from_percent(layout_pct))) {
    return make(Verdict::improvement, mean, claim);
  }
  const double pass = summary.margin(alpha_per_look);
  if (mean - pass > loss && (last || mean <= gain)) {
    return make(Verdict::ok, mean, pass);
  }
  return std::nullopt;
}

/// How many pairs would decide, were the estimate and the noise to stay as they are.
std::optional<int> pairs_needed(Summary summary, const Gate& gate) {
  summary.pairs = std::max(summary.pairs + 1, looks.front());
  for (; summary.pairs <= most_pairs_worth_naming; summary.pairs += 1 + (summary.pairs / 20)) {
    if (decide(summary, gate, summary.pairs >= looks.back())) {
      return static_cast<int>(summary.pairs);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Judgement> judge(std::span<const double> log_ratios, const Gate& gate) {
  const bool last = log_ratios.size() >= looks.back();
  if (!last && !std::ranges::contains(looks, log_ratios.size())) {
    return std::nullopt;
  }
  const auto judgement = decide(summarise(log_ratios), gate, last);
  return last && !judgement ? undecided(log_ratios, gate) : judgement;
}

Judgement undecided(std::span<const double> log_ratios, const Gate& gate) {
  if (log_ratios.size() < 2) {
    return {.change_pct = to_percent(mean_of(log_ratios))};
  }
  const auto summary = summarise(log_ratios);
  auto judgement = make(Verdict::inconclusive, summary.mean, summary.margin(alpha_per_look));
  judgement.pairs_needed = pairs_needed(summary, gate);
  return judgement;
}

double standard_deviation(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

}  // namespace rlbench::compare

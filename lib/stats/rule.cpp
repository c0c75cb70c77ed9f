#include "lib/stats/rule.hpp"

#include <algorithm>
#include <cmath>

#include "lib/stats/student.hpp"

namespace rlbench::stats {
namespace {

// The chance of a wrong claim in one direction, spent evenly over the checkpoints.
constexpr double alpha_per_checkpoint = 0.05 / checkpoints.size();
// Binary layout alone moves a benchmark this much, so a smaller change is never claimed.
constexpr double layout_pct = 1;
constexpr int most_pairs_worth_naming = 10000;

struct Spread {
  double mean = 0;
  double deviation = 0;
  std::size_t pairs = 0;

  [[nodiscard]] double margin(double alpha) const {
    const auto count = static_cast<double>(pairs);
    return student_critical_value(count - 1, alpha) * deviation / std::sqrt(count);
  }
};

Spread spread_of(std::span<const double> log_ratios) {
  return {.mean = mean(log_ratios),
          .deviation = standard_deviation(log_ratios),
          .pairs = log_ratios.size()};
}

Judgement make(model::Verdict verdict, double mean, double margin) {
  return {.verdict = verdict,
          .change_pct = to_percent(mean),
          .interval_pct = std::array{to_percent(mean - margin), to_percent(mean + margin)}};
}

std::optional<Judgement> decide(const Spread& spread, const RuleParameters& rule, bool last) {
  const double mean = spread.mean;
  const double loss = from_percent(-rule.threshold_pct);
  const double gain = from_percent(rule.threshold_pct);
  const double claim = spread.margin(
      alpha_per_checkpoint / static_cast<double>(std::max<std::size_t>(rule.benchmarks, 1)));
  if (mean + claim < loss || (last && mean < loss && mean + claim < from_percent(-layout_pct))) {
    return make(model::Verdict::regression, mean, claim);
  }
  if (mean - claim > gain || (last && mean > gain && mean - claim > from_percent(layout_pct))) {
    return make(model::Verdict::improvement, mean, claim);
  }
  const double pass = spread.margin(alpha_per_checkpoint);
  if (mean - pass > loss && (last || mean <= gain)) {
    return make(model::Verdict::ok, mean, pass);
  }
  return std::nullopt;
}

/// How many pairs would decide, were the estimate and the noise to stay as they are.
std::optional<int> pairs_needed(Spread spread, const RuleParameters& rule) {
  spread.pairs = std::max(spread.pairs + 1, checkpoints.front());
  for (; spread.pairs <= most_pairs_worth_naming; spread.pairs += 1 + (spread.pairs / 20)) {
    if (decide(spread, rule, spread.pairs >= checkpoints.back())) {
      return static_cast<int>(spread.pairs);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Judgement> judge(std::span<const double> log_ratios, const RuleParameters& rule) {
  const bool last = log_ratios.size() >= checkpoints.back();
  if (!last && !std::ranges::contains(checkpoints, log_ratios.size())) {
    return std::nullopt;
  }
  const auto judgement = decide(spread_of(log_ratios), rule, last);
  return last && !judgement ? undecided(log_ratios, rule) : judgement;
}

Judgement undecided(std::span<const double> log_ratios, const RuleParameters& rule) {
  if (log_ratios.size() < 2) {
    return {.change_pct = to_percent(mean(log_ratios))};
  }
  const auto spread = spread_of(log_ratios);
  auto judgement =
      make(model::Verdict::inconclusive, spread.mean, spread.margin(alpha_per_checkpoint));
  judgement.pairs_needed = pairs_needed(spread, rule);
  return judgement;
}

}  // namespace rlbench::stats

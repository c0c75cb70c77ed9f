#include "lib/stats/rule.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/stats/student.hpp"

namespace rlbench::stats {
namespace {

// The chance of a wrong claim in one direction, spent evenly over the checkpoints.
constexpr double alpha_per_checkpoint = 0.05 / checkpoints.size();
// The look after pass n spends this, divided by n. Those looks overlap so much that together they
// clear a loss at the threshold about 2.5% of the time, as the tests' simulation checks.
constexpr double alpha_of_passes = 0.03;
// Binary layout alone moves a benchmark this much, so a smaller change is never claimed.
constexpr double layout_pct = 1;
constexpr int most_pairs_worth_naming = 10000;
// An odd pair is this many median distances from the median, which is six standard deviations of
// normal noise, and at least a fifth off.
constexpr double odd_distances = 9;
constexpr double least_odd_log_ratio = 0.2;
// One side may have more odd processes than the other by this share of the pairs.
constexpr double odd_share = 0.1;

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

std::vector<double> distances_from(double centre, std::span<const double> values) {
  std::vector<double> distances;
  for (const double value : values) {
    distances.push_back(std::abs(value - centre));
  }
  return distances;
}

/// The pairs without those that an odd process has thrown far off.
struct UsualPairs {
  Spread spread;
  /// What the odd pairs add to the mean, if that is a loss; otherwise 0.
  double odd_loss = 0;
};

/// Nothing unless there are odd pairs, and chance can explain them: a side that has many more than
/// the other is really slower.
std::optional<UsualPairs> usual_pairs(std::span<const double> log_ratios) {
  const double centre = median({log_ratios.begin(), log_ratios.end()});
  const double reach =
      std::max(odd_distances * median(distances_from(centre, log_ratios)), least_odd_log_ratio);
  std::vector<double> usual;
  double balance = 0;
  for (const double value : log_ratios) {
    if (std::abs(value - centre) <= reach) {
      usual.push_back(value);
    } else {
      balance += value > centre ? 1 : -1;
    }
  }
  if (usual.size() == log_ratios.size() || usual.size() < checkpoints.front() ||
      std::abs(balance) > odd_share * static_cast<double>(log_ratios.size())) {
    return std::nullopt;
  }
  return UsualPairs{.spread = spread_of(usual),
                    .odd_loss = std::min(0.0, mean(log_ratios) - mean(usual))};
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
  const double pass = spread.margin(alpha_per_checkpoint / (rule.after_passes ? 2 : 1));
  if (mean - pass > loss && (last || mean <= gain)) {
    return make(model::Verdict::ok, mean, pass);
  }
  return std::nullopt;
}

/// A few odd pairs neither hide a loss in the others nor make one. A pass still has to bear them.
std::optional<Judgement> decide_despite_odd_pairs(std::span<const double> log_ratios,
                                                  const RuleParameters& rule, bool last) {
  const auto is_loss = [](const Judgement& each) {
    return each.verdict == model::Verdict::regression;
  };
  if (auto usual = usual_pairs(log_ratios)) {
    if (const auto judgement = decide(usual->spread, rule, last);
        judgement && is_loss(*judgement)) {
      return judgement;
    }
    usual->spread.mean += usual->odd_loss;
    if (const auto judgement = decide(usual->spread, rule, last);
        judgement && !is_loss(*judgement)) {
      return judgement;
    }
  }
  return decide(spread_of(log_ratios), rule, last);
}

/// Whether the pairs show no change, and are so noisy that all the pairs to come could not rule one
/// out. The earlier the look, the clearer that must be.
bool cannot_be_decided(std::span<const double> log_ratios, const RuleParameters& rule) {
  constexpr double deviations_per_median_distance = 1.48;
  constexpr double pairs_to_be_sure = 30;
  const auto spread = spread_of(log_ratios);
  const auto count = static_cast<double>(spread.pairs);
  // A few odd pairs, which later looks would leave out, do not widen this.
  const double usual =
      deviations_per_median_distance *
      median(distances_from(median({log_ratios.begin(), log_ratios.end()}), log_ratios));
  const Spread at_last{.deviation = std::min(spread.deviation, usual), .pairs = checkpoints.back()};
  return spread.pairs > checkpoints.front() &&
         std::abs(spread.mean) < spread.deviation / std::sqrt(count) &&
         at_last.margin(alpha_per_checkpoint) >
             -from_percent(-rule.threshold_pct) * pairs_to_be_sure / count;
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
  const auto judgement = decide_despite_odd_pairs(log_ratios, rule, last);
  return !judgement && (last || cannot_be_decided(log_ratios, rule)) ? undecided(log_ratios, rule)
                                                                     : judgement;
}

std::optional<Judgement> clear(std::span<const double> log_ratios, const RuleParameters& rule) {
  if (log_ratios.size() < first_look_in_passes) {
    return std::nullopt;
  }
  auto spread = spread_of(log_ratios);
  if (const auto usual = usual_pairs(log_ratios)) {
    spread = usual->spread;
    spread.mean += usual->odd_loss;
  }
  const double margin = spread.margin(alpha_of_passes / static_cast<double>(log_ratios.size()));
  if (spread.mean - margin > from_percent(-rule.threshold_pct) &&
      spread.mean <= from_percent(rule.threshold_pct)) {
    return make(model::Verdict::ok, spread.mean, margin);
  }
  return std::nullopt;
}

std::size_t passes_to_clear(std::span<const double> log_ratios, const RuleParameters& rule) {
  auto spread = spread_of(log_ratios);
  const double room = std::min(0.0, spread.mean) - from_percent(-rule.threshold_pct);
  for (spread.pairs = std::max(spread.pairs + 1, first_look_in_passes);
       spread.pairs < checkpoints.back() &&
       spread.margin(alpha_of_passes / static_cast<double>(spread.pairs)) >= room;) {
    ++spread.pairs;
  }
  return spread.pairs - log_ratios.size();
}

bool needs_own_processes(std::span<const double> log_ratios, const RuleParameters& rule) {
  // A wrong suspicion costs only time, so the bar is low.
  constexpr double alpha = 0.025;
  constexpr std::size_t enough_for_a_mean = 10;
  const auto count = log_ratios.size();
  if (count < 2) {
    return false;
  }
  const auto spread = spread_of(log_ratios);
  const double loss = from_percent(-rule.threshold_pct);
  const double gain = from_percent(rule.threshold_pct);
  if (count < first_look_in_passes) {
    return std::ranges::max(log_ratios) < 3 * loss || std::ranges::min(log_ratios) > 3 * gain;
  }
  if (spread.mean < loss || spread.mean > gain) {
    if (count >= enough_for_a_mean || std::abs(spread.mean) > spread.margin(alpha)) {
      return true;
    }
  }
  return count >= checkpoints.back() || cannot_be_decided(log_ratios, rule);
}

std::optional<Judgement> judge(const model::BenchmarkSamples& samples, RuleParameters rule) {
  if (!samples.pairs.empty() && samples.pairs.front().in_pass) {
    return samples.suspect ? std::nullopt : clear(log_ratios(samples), rule);
  }
  rule.after_passes = samples.set_aside.size() >= first_look_in_passes;
  return judge(log_ratios(samples), rule);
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

#include "lib/stats/rule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "lib/stats/student.hpp"

namespace rlbench::stats {
namespace {

// The chance of a wrong claim in one direction, spent evenly over the checkpoints.
constexpr double alpha_of_claims = 0.05;
// The look for `ok` after pass n spends this, divided by n. Those looks overlap so much that
// together they pass a loss at the threshold under 5% of the time, as the tests' simulation checks.
constexpr double alpha_of_passes = 0.042;
// Binary layout alone moves a benchmark this much, so a smaller change is never claimed.
constexpr double layout_pct = 1;
constexpr int most_pairs_worth_naming = 10000;
// An odd pair is this many median distances from the median, which is six standard deviations of
// normal noise, and at least a fifth off.
constexpr double odd_distances = 9;
constexpr double least_odd_log_ratio = 0.2;
// One side may have more odd processes than the other by this share of the pairs.
constexpr double odd_share = 0.1;

enum class Look : std::uint8_t { between_checkpoints, checkpoint, last };

Look look_after(std::size_t pairs, const RuleParameters& rule) {
  if (pairs >= most_pairs(rule)) {
    return Look::last;
  }
  return pairs % checkpoints.front() == 0 && std::has_single_bit(pairs / checkpoints.front())
             ? Look::checkpoint
             : Look::between_checkpoints;
}

double alpha_per_checkpoint(const RuleParameters& rule) {
  return alpha_of_claims / std::bit_width(most_pairs(rule) / checkpoints.front());
}

std::size_t first_look(const RuleParameters& rule) {
  return rule.in_passes ? first_look_in_passes : checkpoints.front();
}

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

std::optional<Judgement> decide(const Spread& spread, const RuleParameters& rule, Look look) {
  const double mean = spread.mean;
  const double loss = from_percent(-rule.threshold_pct);
  const double gain = from_percent(rule.threshold_pct);
  const bool last = look == Look::last;
  if (look != Look::between_checkpoints) {
    const double claim =
        spread.margin(alpha_per_checkpoint(rule) /
                      static_cast<double>(std::max<std::size_t>(rule.benchmarks, 1)));
    if (mean + claim < loss || (last && mean < loss && mean + claim < from_percent(-layout_pct))) {
      return make(model::Verdict::regression, mean, claim);
    }
    if (mean - claim > gain || (last && mean > gain && mean - claim > from_percent(layout_pct))) {
      return make(model::Verdict::improvement, mean, claim);
    }
  }
  if (look == Look::between_checkpoints && !rule.in_passes) {
    return std::nullopt;
  }
  const double pass =
      spread.margin(last || !rule.in_passes ? alpha_per_checkpoint(rule)
                                            : alpha_of_passes / static_cast<double>(spread.pairs));
  if (mean - pass > loss && (last || mean <= gain)) {
    return make(model::Verdict::ok, mean, pass);
  }
  return std::nullopt;
}

/// A few odd pairs neither hide a loss in the others nor make one. A pass still has to bear them.
std::optional<Judgement> decide_despite_odd_pairs(std::span<const double> log_ratios,
                                                  const RuleParameters& rule, Look look) {
  const auto is_loss = [](const Judgement& each) {
    return each.verdict == model::Verdict::regression;
  };
  if (auto usual = usual_pairs(log_ratios)) {
    if (const auto judgement = decide(usual->spread, rule, look);
        judgement && is_loss(*judgement)) {
      return judgement;
    }
    usual->spread.mean += usual->odd_loss;
    if (const auto judgement = decide(usual->spread, rule, look);
        judgement && !is_loss(*judgement)) {
      return judgement;
    }
  }
  return decide(spread_of(log_ratios), rule, look);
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
  const Spread at_last{.deviation = std::min(spread.deviation, usual), .pairs = most_pairs(rule)};
  return spread.pairs > checkpoints.front() &&
         std::abs(spread.mean) < spread.deviation / std::sqrt(count) &&
         at_last.margin(alpha_per_checkpoint(rule)) >
             -from_percent(-rule.threshold_pct) * std::max(1.0, pairs_to_be_sure / count);
}

/// How many pairs would decide, were the estimate and the noise to stay as they are.
std::optional<int> pairs_needed(Spread spread, const RuleParameters& rule) {
  spread.pairs = std::max(spread.pairs + 1, checkpoints.front());
  for (; spread.pairs <= most_pairs_worth_naming; spread.pairs += 1 + (spread.pairs / 20)) {
    if (decide(spread, rule, spread.pairs >= most_pairs(rule) ? Look::last : Look::checkpoint)) {
      return static_cast<int>(spread.pairs);
    }
  }
  return std::nullopt;
}

}  // namespace

std::size_t most_pairs(const RuleParameters& rule) {
  return checkpoints.back() * (rule.threshold_pct < 3 ? 2 : 1) * (rule.threshold_pct < 1.5 ? 2 : 1);
}

std::optional<Judgement> judge(std::span<const double> log_ratios, const RuleParameters& rule) {
  if (log_ratios.size() < first_look(rule)) {
    return std::nullopt;
  }
  const Look look = look_after(log_ratios.size(), rule);
  const auto judgement = decide_despite_odd_pairs(log_ratios, rule, look);
  const bool gives_up =
      look == Look::last || (look == Look::checkpoint && cannot_be_decided(log_ratios, rule));
  return !judgement && gives_up ? undecided(log_ratios, rule) : judgement;
}

RuleParameters suited_to(const model::BenchmarkSamples& samples, RuleParameters rule) {
  rule.in_passes = std::ranges::all_of(samples.pairs, &model::PairSamples::in_pass);
  return rule;
}

bool may_hide_spinning(const model::BenchmarkSamples& samples, const RuleParameters& rule) {
  // A side runs for a little under half of the time.
  constexpr double visible_share = 0.4;
  if (std::ranges::none_of(samples.pairs, &model::PairSamples::finely_sliced)) {
    return false;
  }
  const auto judgement = judge(log_ratios(samples), suited_to(samples, rule));
  return judgement && judgement->verdict == model::Verdict::ok &&
         judgement->change_pct < -visible_share * rule.threshold_pct;
}

std::optional<Judgement> judge(const model::BenchmarkSamples& samples, const RuleParameters& rule) {
  return may_hide_spinning(samples, rule) ? std::nullopt
                                          : judge(log_ratios(samples), suited_to(samples, rule));
}

std::size_t pairs_to_decide(const model::BenchmarkSamples& samples, const RuleParameters& rule) {
  const auto suited = suited_to(samples, rule);
  const auto values = log_ratios(samples);
  const auto done = values.size();
  // Very few pairs say nothing of the noise.
  auto spread = done < first_look_in_passes ? Spread{.mean = done == 0 ? 0 : mean(values)}
                                            : spread_of(values);
  spread.pairs = std::max(done + 1, first_look(suited));
  while (spread.pairs < most_pairs(rule) &&
         !decide(spread, suited, look_after(spread.pairs, rule))) {
    ++spread.pairs;
  }
  return spread.pairs - done;
}

Judgement undecided(std::span<const double> log_ratios, const RuleParameters& rule) {
  if (log_ratios.size() < 2) {
    return {.change_pct = to_percent(mean(log_ratios))};
  }
  const auto spread = spread_of(log_ratios);
  auto judgement =
      make(model::Verdict::inconclusive, spread.mean, spread.margin(alpha_per_checkpoint(rule)));
  judgement.pairs_needed = pairs_needed(spread, rule);
  return judgement;
}

}  // namespace rlbench::stats

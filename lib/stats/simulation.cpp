#include "lib/stats/simulation.hpp"

#include <vector>

#include "lib/stats/estimator.hpp"

namespace rlbench::stats {

VerdictRates simulate(double change_pct, const std::function<double()>& noise,
                      const RuleParameters& rule, int trials) {
  VerdictRates rates;
  const double share = 1.0 / trials;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> log_ratios;
    std::optional<Judgement> judgement;
    while (!judgement) {
      log_ratios.push_back(from_percent(change_pct) + noise());
      judgement = judge(log_ratios, rule);
    }
    const auto count = [&](double& rate, bool happened) { rate += happened ? share : 0; };
    const auto& interval = judgement->interval_pct;
    count(rates.regression, judgement->verdict == model::Verdict::regression);
    count(rates.improvement, judgement->verdict == model::Verdict::improvement);
    count(rates.ok, judgement->verdict == model::Verdict::ok);
    count(rates.inconclusive, judgement->verdict == model::Verdict::inconclusive);
    count(rates.looked_worse, judgement->verdict == model::Verdict::inconclusive &&
                                  judgement->change_pct < -rule.threshold_pct);
    count(rates.covered,
          interval && interval->front() <= change_pct && change_pct <= interval->back());
    rates.mean_pairs += share * static_cast<double>(log_ratios.size());
  }
  return rates;
}

}  // namespace rlbench::stats

#include "lib/compare/power.hpp"

#include <vector>

#include "lib/compare/estimator.hpp"

namespace rlbench::compare {

Outcomes simulate(double change_pct, const std::function<double()>& noise, const Gate& gate,
                  int trials) {
  Outcomes outcomes;
  const double share = 1.0 / trials;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> log_ratios;
    std::optional<Judgement> judgement;
    while (!judgement) {
      log_ratios.push_back(from_percent(change_pct) + noise());
      judgement = judge(log_ratios, gate);
    }
    const auto count = [&](double& tally, bool happened) { tally += happened ? share : 0; };
    const auto& interval = judgement->interval_pct;
    count(outcomes.regression, judgement->verdict == Verdict::regression);
    count(outcomes.improvement, judgement->verdict == Verdict::improvement);
    count(outcomes.ok, judgement->verdict == Verdict::ok);
    count(outcomes.inconclusive, judgement->verdict == Verdict::inconclusive);
    count(outcomes.covered,
          interval && interval->front() <= change_pct && change_pct <= interval->back());
    outcomes.mean_pairs += share * static_cast<double>(log_ratios.size());
  }
  return outcomes;
}

}  // namespace rlbench::compare

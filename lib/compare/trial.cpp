#include "lib/compare/trial.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "lib/compare/estimator.hpp"

namespace rlbench::compare {

Trial::Trial(Sides<std::optional<Entrant>> entrants, Gate gate, std::size_t processes_alone)
    : entrants_(std::move(entrants)), gate_(gate), processes_alone_(processes_alone) {}

void Trial::advance(suite::Conditions conditions, std::mt19937_64& random) {
  // Pair n has seed n in every run, so that a verdict or a failure can be reproduced.
  conditions.seed = pairs_.size() + 1;
  const auto entrants = remaining();
  const auto start = process::Clock::now();
  try {
    pairs_.push_back(measure_pair(entrants, conditions, knowledge_, random));
  } catch (const Dropout& dropout) {
    dropouts_[dropout.side] = dropout;
    return;
  }
  seconds_ += process::seconds_since(start);
  if (entrants.base && entrants.head) {
    log_ratios_.push_back(log_ratio(pairs_.back()));
    judgement_ = judge(log_ratios_, gate_);
  }
}

std::size_t Trial::pairs_left() const {
  const auto entrants = remaining();
  if (judgement_ || units_clash() || (!entrants.base && !entrants.head)) {
    return 0;
  }
  if (!entrants.base || !entrants.head) {
    return processes_alone_ - std::min(processes_alone_, pairs_.size());
  }
  return *std::ranges::upper_bound(looks, pairs_.size()) - pairs_.size();
}

std::optional<double> Trial::seconds_per_pair() const {
  if (pairs_.empty()) {
    return std::nullopt;
  }
  return seconds_ / static_cast<double>(pairs_.size());
}

const suite::Benchmark& Trial::benchmark() const {
  const auto& entrant = entrants_.head ? entrants_.head : entrants_.base;
  if (!entrant) {
    throw std::logic_error("a trial needs an entrant");
  }
  return entrant->benchmark;
}

bool Trial::units_clash() const {
  return std::ranges::any_of(pairs_, [](const PairSamples& pair) {
    return work_changed(pair) && pair.sides.base.item_unit != pair.sides.head.item_unit;
  });
}

Sides<std::optional<Entrant>> Trial::remaining() const {
  auto entrants = entrants_;
  for (const Side side : both_sides) {
    if (dropouts_[side]) {
      entrants[side].reset();
    }
  }
  return entrants;
}

}  // namespace rlbench::compare

#include "lib/measure/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/stats/estimator.hpp"

namespace rlbench::measure {

BenchmarkMeasurement::BenchmarkMeasurement(suite::BuiltSides built, stats::RuleParameters rule,
                                           std::size_t processes_alone)
    : built_(std::move(built)), rule_(rule), processes_alone_(processes_alone) {
  for (const Side side : both_sides) {
    if (const auto& own = built_[side]) {
      samples_.listed[side] = own->benchmark;
      samples_.fullname = own->benchmark.fullname;
    }
  }
}

void BenchmarkMeasurement::measure_next_pair(suite::RunOptions options, Machine& machine) {
  // Pair n has seed n in every run, so that a verdict or a failure can be reproduced.
  options.seed = samples_.pairs.size() + lost_pairs_ + 1;
  const suite::BuiltSides remaining{.base = takes_part(Side::base) ? built_.base : std::nullopt,
                                    .head = takes_part(Side::head) ? built_.head : std::nullopt};
  const double start = machine.now();
  Sides<std::set<std::string>> loaded;
  try {
    auto& pair = samples_.pairs.emplace_back(measure_pair(remaining, options, setup_, machine));
    loaded = {.base = std::exchange(pair.sides.base.loaded, {}),
              .head = std::exchange(pair.sides.head.loaded, {})};
    if (std::exchange(just_lost_, false) && pair.both_ran()) {
      setup_.warnings.insert(fmt::format("a pair was left out, in which base {}", lost_to_));
    }
    seconds_ += machine.now() - start;
    decided_ = stats::judge(stats::log_ratios(samples_), rule_).has_value();
  } catch (const SideStopped& stop) {
    note_stop(stop);
  }
  audit(loaded);
  samples_.warnings = setup_.warnings;
}

void BenchmarkMeasurement::note_stop(const SideStopped& stop) {
  // Whatever head does would pass once base has stopped, so base must fail twice in a row, or
  // often.
  constexpr std::size_t most_lost_pairs = 5;
  if (stop.side == Side::base && stop.why.failed && takes_part(Side::head) && !just_lost_ &&
      lost_pairs_ < most_lost_pairs) {
    ++lost_pairs_;
    just_lost_ = true;
    lost_to_ = stop.why.reason;
  } else {
    samples_.stopped[stop.side] = stop.why;
    if (const auto& own = built_[stop.side];
        own && stop.why.failed && !own->note_on_failure.empty()) {
      setup_.warnings.insert(own->note_on_failure);
    }
  }
}

void BenchmarkMeasurement::audit(const Sides<std::set<std::string>>& loaded) {
  for (const Side side : both_sides) {
    if (const auto& own = built_[side]; own && own->audit) {
      const auto& rival = built_[other(side)];
      setup_.warnings.insert_range(
          own->audit(loaded[side], rival ? rival->fingerprint : own->fingerprint));
    }
  }
}

std::size_t BenchmarkMeasurement::pairs_left() const {
  const auto done = samples_.pairs.size();
  if (decided_ || work_clashes() || (!takes_part(Side::base) && !takes_part(Side::head))) {
    return 0;
  }
  if (!takes_part(Side::base) || !takes_part(Side::head)) {
    return processes_alone_ - std::min(processes_alone_, done);
  }
  return *std::ranges::upper_bound(stats::checkpoints, done) - done;
}

std::optional<double> BenchmarkMeasurement::seconds_per_pair() const {
  const auto done = static_cast<double>(samples_.pairs.size());
  return done == 0 ? std::nullopt : std::optional(seconds_ / done);
}

bool BenchmarkMeasurement::work_clashes() const {
  const auto& [base, head] = samples_.listed;
  const bool other_inputs = base && head && stats::inputs_changed(*base, *head);
  return std::ranges::any_of(samples_.pairs, [&](const model::PairSamples& pair) {
    return stats::units_clash(pair.sides.base, pair.sides.head) ||
           (other_inputs && !stats::work_changed(pair));
  });
}

bool BenchmarkMeasurement::looks_slower() const {
  const auto values = stats::log_ratios(samples_);
  return !values.empty() && stats::mean(values) < stats::from_percent(-rule_.threshold_pct);
}

}  // namespace rlbench::measure

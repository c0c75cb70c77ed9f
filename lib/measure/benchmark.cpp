#include "lib/measure/benchmark.hpp"

#include <algorithm>
#include <utility>

#include "lib/measure/side_runner.hpp"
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
  options.seed = samples_.pairs.size() + 1;
  const suite::BuiltSides remaining{.base = takes_part(Side::base) ? built_.base : std::nullopt,
                                    .head = takes_part(Side::head) ? built_.head : std::nullopt};
  const double start = machine.now();
  try {
    samples_.pairs.push_back(measure_pair(remaining, options, setup_, machine));
    seconds_ += machine.now() - start;
    decided_ = stats::judge(stats::log_ratios(samples_), rule_).has_value();
  } catch (const SideStopped& stop) {
    samples_.stopped[stop.side] = {.failed = stop.failure.has_value(),
                                   .reason = stop.what(),
                                   .output = stop.failure ? stop.failure->output() : ""};
  }
  samples_.warnings = setup_.warnings;
}

std::size_t BenchmarkMeasurement::pairs_left() const {
  const auto done = samples_.pairs.size();
  if (decided_ || units_clash() || (!takes_part(Side::base) && !takes_part(Side::head))) {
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

bool BenchmarkMeasurement::units_clash() const {
  return std::ranges::any_of(samples_.pairs, [](const model::PairSamples& pair) {
    return stats::units_clash(pair.sides.base, pair.sides.head);
  });
}

}  // namespace rlbench::measure

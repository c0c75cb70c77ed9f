#include "lib/measure/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/stats/estimator.hpp"
#include "lib/stats/memory.hpp"

namespace rlbench::measure {
namespace {

// Totals that are this far from the typical round may hold a stall, which short pairs would miss.
constexpr double notable_stall_effect = 0.03;

}  // namespace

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

suite::BuiltSides BenchmarkMeasurement::remaining() const {
  return {.base = takes_part(Side::base) ? built_.base : std::nullopt,
          .head = takes_part(Side::head) ? built_.head : std::nullopt};
}

void BenchmarkMeasurement::measure_next_pair(suite::RunOptions options, Machine& machine) {
  // An interrupt leaves the row what passes had found, so those pairs make way only afterwards.
  const bool first = !has_own_processes_;
  if (first) {
    setup_ = {};
  }
  const auto make_way = [&] {
    if (!std::exchange(has_own_processes_, true)) {
      samples_.set_aside = std::exchange(samples_.pairs, {});
      seconds_ = 0;
    }
  };
  // Pair n has seed n in every run, so that a verdict or a failure can be reproduced.
  options.seed = (first ? 0 : samples_.pairs.size()) + lost_pairs_ + 1;
  auto& revisions = options.revisions.emplace();
  for (const Side side : both_sides) {
    if (const auto& own = built_[side]; own && takes_part(Side::base) && takes_part(Side::head)) {
      revisions += own->fingerprint.files + ' ';
    }
  }
  const double start = machine.now();
  try {
    auto pair = measure_pair(remaining(), options, setup_, machine);
    make_way();
    if (std::exchange(just_lost_, false) && pair.both_ran()) {
      setup_.warnings.insert(fmt::format("a pair was left out, in which base {}", lost_to_));
    }
    add_pair(std::move(pair), machine.now() - start);
  } catch (const SideStopped& stop) {
    make_way();
    trouble_in_pass_.reset();
    note_stop(stop);
    audit({});
  }
  samples_.warnings = setup_.warnings;
  if (trouble_in_pass_) {
    samples_.warnings.insert(*trouble_in_pass_);
  }
}

void BenchmarkMeasurement::add_pair(model::PairSamples pair, double seconds) {
  const Sides<std::set<std::string>> loaded{.base = std::exchange(pair.sides.base.loaded, {}),
                                            .head = std::exchange(pair.sides.head.loaded, {})};
  samples_.pairs.push_back(std::move(pair));
  seconds_ += seconds;
  decided_ = stats::judge(samples_, rule_).has_value();
  audit(loaded);
}

bool BenchmarkMeasurement::in_passes() const {
  return !samples_.suspect && !has_own_processes_ &&
         std::ranges::all_of(both_sides, [&](Side side) {
           const auto& own = built_[side];
           return !own || (own->may_share && !own->benchmark.stopped);
         });
}

void BenchmarkMeasurement::leave_passes() {
  if (!has_own_processes_) {
    samples_.suspect = true;
    samples_.stopped = {};
    decided_ = false;
  }
}

bool BenchmarkMeasurement::add(PassOutcome outcome, double seconds,
                               const model::MemoryLimit& memory) {
  bool harmless = !outcome.left_work_running;
  if (outcome.pair) {
    overhead_seconds_ = std::max(0.0, seconds - setup_.seconds_under(setup_.plan.value_or(Plan())));
    add_pair(*std::move(outcome.pair), seconds);
    harmless = screen_latest_pair(memory) && harmless;
  } else {
    note_stops_in_pass(outcome.stopped);
    audit({});
  }
  if (outcome.left_work_running) {
    trouble_in_pass_ = "it leaves a thread or a process at work, so it got processes of its own";
  }
  if (outcome.cold || outcome.left_work_running) {
    leave_passes();
  }
  samples_.warnings = setup_.warnings;
  return harmless;
}

/// Only a skip on every side is taken at its word.
void BenchmarkMeasurement::note_stops_in_pass(
    const Sides<std::optional<model::FailureOrSkip>>& stopped) {
  if (std::ranges::all_of(both_sides,
                          [&](Side side) {
                            return !takes_part(side) || (stopped[side] && !stopped[side]->failed);
                          }) &&
      samples_.pairs.empty()) {
    samples_.stopped = stopped;
    return;
  }
  for (const Side side : both_sides) {
    if (const auto& stop = stopped[side]) {
      leave_passes();
      if (stop->failed) {
        trouble_in_pass_ = fmt::format(
            "in a process that served other benchmarks too, {} {}; it works in one of its own",
            name_of(side), stop->reason);
      }
    }
  }
}

/// Decides how the benchmark goes on. Returns false if its memory may weigh on later benchmarks.
bool BenchmarkMeasurement::screen_latest_pair(const model::MemoryLimit& memory) {
  const auto& pair = samples_.pairs.back();
  if (!pair.both_ran()) {
    return true;
  }
  const bool other_memory = stats::memory_may_differ(pair, memory, setup_.later_plan.has_value());
  pairs_with_other_memory_ += other_memory ? 1 : 0;
  if (setup_.later_plan && !other_memory && stats::stall_effect(pair) < notable_stall_effect &&
      samples_.pairs.size() > 2 * unusual_pairs_) {
    setup_.plan = std::exchange(setup_.later_plan, {});
  } else if (setup_.later_plan) {
    ++unusual_pairs_;
  } else if (setup_.postponed_plan && (samples_.pairs.size() > 1 || !looks_slower())) {
    // Only an `ok` needs the long pair, which is thus the third at the latest.
    setup_.later_plan = std::exchange(setup_.plan, std::exchange(setup_.postponed_plan, {}));
  }
  const auto base_cost = stats::first_call_cost(pair, Side::base);
  const auto head_cost = stats::first_call_cost(pair, Side::head);
  if ((pairs_with_other_memory_ > 1 && 2 * pairs_with_other_memory_ >= samples_.pairs.size()) ||
      (base_cost && head_cost && stats::first_call_grew(*base_cost, *head_cost, pair)) ||
      (!decided_ && stats::needs_own_processes(stats::log_ratios(samples_), rule_))) {
    leave_passes();
  }
  return !other_memory;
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
  const auto done = samples_.suspect && !has_own_processes_ ? 0 : samples_.pairs.size();
  if (decided_ || work_clashes() || (!takes_part(Side::base) && !takes_part(Side::head))) {
    return 0;
  }
  if (!takes_part(Side::base) || !takes_part(Side::head)) {
    return processes_alone_ - std::min(processes_alone_, done);
  }
  if (in_passes()) {
    return std::max(stats::first_look_in_passes, done + 1) - done;
  }
  return *std::ranges::upper_bound(stats::checkpoints, done) - done;
}

double BenchmarkMeasurement::seconds_per_pass(bool later) const {
  const auto& plan = later && setup_.later_plan ? setup_.later_plan : setup_.plan;
  return overhead_seconds_ + (plan ? setup_.seconds_under(*plan) : 0);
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

bool BenchmarkMeasurement::looks_slower(double margin_pct) const {
  const auto values = stats::log_ratios(samples_);
  const double limit = stats::from_percent(-rule_.threshold_pct) + stats::from_percent(-margin_pct);
  return !values.empty() && stats::mean(values) < limit;
}

}  // namespace rlbench::measure

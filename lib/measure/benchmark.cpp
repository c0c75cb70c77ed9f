#include "lib/measure/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "lib/stats/estimator.hpp"
#include "lib/stats/memory.hpp"

namespace rlbench::measure {
namespace {

constexpr std::size_t most_lost_pairs = 5;

// Pairs stay long while short ones would miss this share of the threshold, within these bounds.
constexpr double notable_share = 0.6;
constexpr double least_notable_effect = 0.01;
constexpr double most_notable_effect = 0.03;

// With a standard error of this share of the threshold, three pairs usually make a benchmark `ok`.
constexpr double exact_share = 0.12;
// No number of rounds takes away the bias that each process has, so they stop well above zero.
constexpr double least_useful_error = 0.003;
constexpr double share_of_bias = 0.5;

constexpr double tight_threshold_pct = 3;
constexpr double most_growth = 4;
// Where pairs cost nothing to start, a short one may still take this share of a long one's time.
constexpr double least_share_of_long_pair = 0.2;

}  // namespace

BenchmarkMeasurement::BenchmarkMeasurement(suite::BuiltSides built, stats::RuleParameters rule,
                                           std::size_t processes_alone, model::MemoryLimit memory)
    : built_(std::move(built)), rule_(rule), processes_alone_(processes_alone), memory_(memory) {
  for (const Side side : both_sides) {
    if (const auto& own = built_[side]) {
      samples_.listed[side] = own->benchmark;
      samples_.fullname = own->benchmark.fullname;
      phase_ = own->may_fork && !own->benchmark.stopped ? phase_ : Phase::fresh_pairs;
    }
  }
  phase_ = has_both_sides() || processes_alone > 0 ? phase_ : Phase::over;
  is_loaded_by_passes_ = phase_ == Phase::in_passes;
}

void BenchmarkMeasurement::take_finding(const observe::Finding& finding, bool measures_all) {
  setup_.warnings.insert_range(finding.warnings);
  samples_.warnings = setup_.warnings;
  samples_.reached_because = finding.reason;
  samples_.changes = finding.changes;
  setup_.first_run_seconds = finding.first_run_seconds;
  if (finding.skipped.base || finding.skipped.head) {
    samples_.stopped = finding.skipped;
    phase_ = next_phase(phase_, Outcome::stopped);
  } else if (!finding.reason && !measures_all) {
    samples_.unreached = finding.figure;
    samples_.warnings.insert_range(finding.figure.metadata.warnings);
    phase_ = next_phase(phase_, Outcome::decided);
  } else if (finding.collides) {
    setup_.apart = setup_.unsliceable = true;
    phase_ = next_phase(phase_, Outcome::unfit_for_forks);
  }
}

void BenchmarkMeasurement::measure_next_pair(suite::RunOptions options, Machine& machine,
                                             const Allowance& allowance) {
  options.seed = next_seed_++;
  options.revisions =
      built_.base && built_.head ? built_.base->files_id + ' ' + built_.head->files_id : "";
  phase_ = phase_ == Phase::in_passes ? next_phase(phase_, Outcome::unfit_for_forks) : phase_;
  const auto before = machine.time_spent();
  try {
    add_pair(measure_pair(built_, options, setup_, machine, effort(allowance)), options.seed,
             before, machine);
  } catch (const SideStopped& stop) {
    handle_stop(stop, options, machine);
  }
  samples_.warnings = setup_.warnings;
}

bool BenchmarkMeasurement::measure_in(Pass& pass, std::size_t position, std::uint64_t number,
                                      Machine& machine, const Allowance& allowance) {
  auto before = machine.time_spent();
  auto [pair, stopped] = pass.measure(position, setup_, effort(allowance));
  before.start_ups = machine.time_spent().start_ups;  // These belong to the whole pass.
  next_seed_ = pair ? number + 1 : number;
  if (pair) {
    add_pair(*std::move(pair), number, before, machine);
    samples_.warnings = setup_.warnings;
    return false;
  }
  // Only a skip on every side is taken at its word.
  bool skipped = samples_.pairs.empty();
  for (const Side side : both_sides) {
    const auto& stop = stopped[side];
    skipped = skipped && (!built_[side] || (stop && !stop->failed));
    if (stop && stop->failed) {
      passing_failure_ = fmt::format("in a fork, {} {}; it works in a process of its own",
                                     name_of(side), stop->reason);
    }
  }
  samples_.stopped = skipped ? stopped : samples_.stopped;
  samples_.warnings = setup_.warnings;
  phase_ = next_phase(phase_, skipped ? Outcome::stopped : Outcome::unfit_for_forks);
  setup_.plan.reset();  // Fresh processes find out for themselves whether the sides collide.
  return !skipped;
}

void BenchmarkMeasurement::add_pair(model::PairSamples pair, std::uint64_t seed,
                                    const TimeSpent& before, Machine& machine) {
  const auto after = machine.time_spent();
  overhead_seconds_ = after.start_ups - before.start_ups + after.set_ups - before.set_ups;
  latest_seconds_ = overhead_seconds_ + after.rounds - before.rounds;
  if (const auto warning = std::exchange(passing_failure_, {})) {
    setup_.warnings.insert(*warning);
  }
  auto& pairs = samples_.pairs;
  pairs.emplace_back(std::move(pair)).seed = seed;
  if (setup_.plan && pairs.size() >= stats::checkpoints.front() &&
      stats::may_hide_spinning(samples_, rule_)) {
    setup_.plan->slices_finely = false;
    std::erase_if(pairs, [](const auto& each) { return each.finely_sliced; });
  }
  const bool decided = has_both_sides()
                           ? work_clashes() || (stats::judge(samples_, rule_) &&
                                                !stats::memory_needs_more_pairs(pairs, memory_))
                           : pairs.size() >= processes_alone_;
  phase_ = next_phase(phase_, decided ? Outcome::decided : Outcome::undecided);
}

/// The other side is run alone with the same seed, since the fault may lie in that seed's inputs.
void BenchmarkMeasurement::handle_stop(const SideStopped& stop, const suite::RunOptions& options,
                                       Machine& machine) {
  passing_failure_.reset();
  std::optional<model::PairSamples> alone;
  try {
    auto rest = built_;
    rest[stop.side].reset();
    auto own_options = options;
    own_options.revisions = "";
    if (has_both_sides()) {
      alone = measure_pair(rest, own_options, setup_, machine);
    }
  } catch (const SideStopped& second) {
    note_stop(second);
  }
  const bool listed_so =
      samples_.listed[stop.side].value_or(model::Benchmark()).stopped.has_value();
  const bool may_pass = alone && stop.side == Side::base && stop.why.failed && !listed_so &&
                        lost_pairs_++ < most_lost_pairs;
  phase_ = next_phase(phase_, may_pass ? Outcome::only_base_failed : Outcome::stopped);
  if (phase_ == Phase::second_chance) {
    passing_failure_ = "a pair was left out, in which base " + stop.why.reason;
    // A plan that was made for head alone may not suit base.
    setup_.plan = samples_.pairs.empty() ? std::nullopt : setup_.plan;
    return;
  }
  note_stop(stop);
  if (alone) {
    samples_.pairs.push_back(*std::move(alone));
  }
}

void BenchmarkMeasurement::note_stop(const SideStopped& stop) {
  auto& why = samples_.stopped[stop.side].emplace(stop.why);
  if (const auto& [base, head] = built_; base && head) {
    // Equal files, or two commands, leave head nothing to have repaired.
    why.excusable = base->lacks_named_file || (why.excusable && base->files_id != head->files_id);
  }
  if (const auto& own = built_[stop.side];
      own && stop.why.failed && !own->note_on_failure.empty()) {
    setup_.warnings.insert(own->note_on_failure);
  }
}

/// Pairs are long until most of the long ones have shown nothing that a short one would miss.
bool BenchmarkMeasurement::needs_long_pair() const {
  const double notable = std::clamp(notable_share * rule_.threshold_pct / 100, least_notable_effect,
                                    most_notable_effect);
  int usual_lead = 0;
  for (const auto& pair : samples_.pairs | std::views::filter(&model::PairSamples::is_long)) {
    const bool unusual = pair.both_ran() && (stats::late_effect(pair) > notable ||
                                             stats::memory_differs(pair, memory_));
    usual_lead += unusual ? -1 : 1;
  }
  // Sides that are kept apart cannot add rounds in step.
  return usual_lead <= 0 || setup_.apart;
}

/// Added rounds may take as long as starting and setting up another pair would, and longer under a
/// tight threshold or for a benchmark that its earlier pairs have left undecided.
Effort BenchmarkMeasurement::effort(const Allowance& allowance) const {
  const double growth = std::clamp(std::max(static_cast<double>(samples_.pairs.size()) / 2,
                                            tight_threshold_pct / rule_.threshold_pct),
                                   1.0, most_growth);
  const double least = setup_.plan ? least_share_of_long_pair * setup_.plan->seconds(true) : 0;
  return {.is_long = needs_long_pair(),
          .most_seconds = allowance.most_seconds,
          .enough_error = std::max({exact_share * rule_.threshold_pct / 100, least_useful_error,
                                    share_of_bias * stats::bias_of_processes(samples_.pairs)}),
          .enough_seconds = growth * std::max(least, overhead_seconds_ + allowance.start_seconds)};
}

Need BenchmarkMeasurement::need() const {
  Need need{.pairs_done = samples_.pairs.size()};
  if (phase_ == Phase::over) {
    return need;
  }
  const auto values = stats::log_ratios(samples_);
  need.pairs_left = has_both_sides() ? stats::pairs_to_decide(samples_, rule_)
                                     : processes_alone_ - need.pairs_done;
  if (!values.empty()) {
    need.excess_loss = stats::from_percent(-rule_.threshold_pct) - stats::mean(values);
  }
  if (const auto& plan = setup_.plan; plan && latest_seconds_ && !samples_.pairs.empty()) {
    const double unplanned =
        std::max(0.0, *latest_seconds_ - plan->seconds(samples_.pairs.back().is_long));
    need.next_seconds = unplanned + plan->seconds(needs_long_pair());
    need.later_seconds = unplanned + plan->seconds(false);
  }
  return need;
}

bool BenchmarkMeasurement::work_clashes() const {
  const auto& [base, head] = samples_.listed;
  const bool other_inputs = base && head && stats::inputs_changed(*base, *head);
  return std::ranges::any_of(samples_.pairs, [&](const model::PairSamples& pair) {
    return stats::units_clash(pair.sides.base, pair.sides.head) || stats::why_figures_clash(pair) ||
           (other_inputs && !stats::work_changed(pair));
  });
}

}  // namespace rlbench::measure

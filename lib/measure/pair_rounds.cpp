#include "lib/measure/pair_rounds.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "lib/stats/estimator.hpp"

namespace rlbench::measure {
namespace {

// The machine's speed drifts within a few milliseconds, so the sides take turns within rounds that
// last for several turns. Fine turns leave a quarter of the noise of coarse ones.
constexpr double least_coarsely_sliced_seconds = 0.05;
constexpr double least_finely_sliced_seconds = 0.003;
// On average this many threads were ready to run: more than hand-overs between them explain.
constexpr double crowded = 1.25;
constexpr double seconds_to_see_starving = 0.25;

// A sliced round this much faster than a whole one got on while frozen, as a wait that spins does.
// That gives a half, or less in fine slices; the machine's own drift gives three quarters.
constexpr double too_fast = 0.62;
constexpr double too_fast_in_fine_slices = 0.53;

// The result files hold every round, so a pair has no more than this many.
constexpr int most_added_rounds = 1024;
// A few rounds can agree by chance. So a pair has this many, and takes this share of the time that
// it may, before its scatter is believed.
constexpr int rounds_to_tell_scatter = 4;
constexpr double share_to_tell_scatter = 0.1;
// A pair whose error is this many times what is enough gets more time, up to this many times.
constexpr double very_noisy = 2.5;
constexpr double most_stretch = 8;

void warm_up(SideRunner& runner, const Plan& plan, bool is_long) {
  if (runner.traits().process_per_round() || plan.cold ||
      (plan.starts_warm && plan.round_seconds > least_coarsely_sliced_seconds && !is_long)) {
    return;
  }
  // The first round is always one call or batch, so that digests mean the same at every revision.
  const auto iterations = plan.iterations[runner.side()];
  const auto batch = runner.traits().batch;
  static_cast<void>(runner.run_unrecorded(batch));
  for (int done = iterations == batch ? 1 : 0; done < plan.warm_up_rounds; ++done) {
    static_cast<void>(runner.run_unrecorded(iterations));
  }
}

void learn(const SideRunners& runners, PairSetup& setup) {
  for (const auto& runner : runners) {
    const auto& threads = runner.threads();
    const auto& calibrated = runner.traits().calibrated;
    // On a busy machine, the helper threads of a runtime such as Go's look like parallel work.
    setup.threads_overlap = setup.threads_overlap || (threads.parallel() && !calibrated);
    setup.parallel = setup.parallel || threads.parallel() || (calibrated && calibrated->threaded);
    setup.unsliceable =
        setup.unsliceable || threads.waits() || threads.escaped() || !runner.traits().sliceable;
  }
}

/// Runs one round of each side, in slices. A strict alternation can fall in step with what else the
/// processor does, and slow one side by half for seconds.
void run_sliced(SideRunners& runners, bool fine, Machine& machine) {
  for (std::array<bool, 2> ended{}; !ended[0] || !ended[1];) {
    const std::size_t first = machine.random() % 2;
    for (const std::size_t next : {first, 1 - first}) {
      ended.at(next) = ended.at(next) || runners[next].run_slice(fine);
    }
  }
}

/// Whether threads queued for the one core that the side was given.
bool starved(const model::SideSamples& side) {
  double ready = 0;
  double seconds = 0;
  for (const auto& round : side.rounds) {
    ready += round.cpu_seconds + round.delay_seconds;
    seconds += round.seconds;
  }
  return ready > crowded * seconds;
}

bool advanced_while_frozen(const model::PairSamples& pair, Side side, double seconds_per_call) {
  const double least = (pair.finely_sliced ? too_fast_in_fine_slices : too_fast) *
                       seconds_per_call * static_cast<double>(pair.sides[side].iterations);
  return std::ranges::all_of(pair.sides[side].rounds, [&](const model::Round& round) {
    return stats::net_seconds(round, pair.parallel) < least;
  });
}

void learn(const model::PairSamples& pair, Side side, PairSetup& setup) {
  const auto& samples = pair.sides[side];
  if (!pair.sliced) {
    setup.threads_overlap = setup.threads_overlap || (!pair.parallel && starved(samples));
    setup.parallel = setup.parallel || starved(samples);
  } else if (advanced_while_frozen(pair, side, setup.seconds_per_call[side])) {
    setup.unsliceable = true;
  }
  setup.warnings.insert_range(samples.metadata.warnings);
  if (std::ranges::any_of(samples.rounds, &model::Round::cut_short)) {
    setup.warnings.insert(
        "it exits with processes still running, which are killed untimed; end it with `wait` to "
        "time them");
  }
}

}  // namespace

PairRounds::PairRounds(bool two_sides, bool in_pass, const Effort& effort, PairSetup& setup,
                       Machine& machine)
    : two_sides_(two_sides),
      effort_(effort),
      setup_(&setup),
      machine_(&machine),
      pair_{.in_pass = in_pass, .is_long = effort.is_long} {}

void PairRounds::probe_or_warm_up(SideRunners& runners) {
  for (auto& runner : runners) {
    if (setup_->plan) {
      if (!pair_.is_long && !runner.traits().process_per_round()) {
        runner.stop_watching();
      }
      warm_up(runner, *setup_->plan, pair_.is_long);
      continue;
    }
    const auto pace = probe(runner, *machine_, pair_.in_pass);
    // A side that is measured without the other stands for both.
    paces_[runner.side()] = pace;
    paces_[two_sides_ ? runner.side() : other(runner.side())] = pace;
    setup_->seconds_per_call[runner.side()] = pace.seconds_per_call;
    if (const auto warning = first_call_warning(pace, setup_->first_run_seconds[runner.side()])) {
      setup_->warnings.insert(*warning);
    }
  }
  learn(runners, *setup_);
}

const Plan& PairRounds::plan() {
  if (!setup_->plan) {
    setup_->plan = make_plan(paces_);
    pair_.is_long = setup_->plan->seconds(true) <= effort_.most_seconds;
  }
  return *setup_->plan;
}

void PairRounds::choose_method() {
  const auto cores = machine_->cores();
  core_ = cores.at(machine_->random() % cores.size());
  pair_.parallel = setup_->parallel;
  pair_.cores = setup_->parallel ? static_cast<int>(cores.size()) : 1;
  plan_ = plan();
  const bool may_slice = two_sides_ && !setup_->unsliceable;
  pair_.finely_sliced = may_slice && plan_.slices_finely && !pair_.parallel &&
                        plan_.round_seconds > least_finely_sliced_seconds;
  pair_.sliced =
      pair_.finely_sliced || (may_slice && plan_.round_seconds > least_coarsely_sliced_seconds);
}

bool PairRounds::wants_more(const SideRunners& runners, int done, double seconds) const {
  const int planned = plan_.rounds(pair_.is_long);
  if (planned == 1 || done % 2 == 1) {
    return done < planned || planned > 1;
  }
  // The pair will be redone on all the cores, and threads that spin for one can take very long.
  if (!pair_.parallel && !pair_.sliced && seconds > seconds_to_see_starving &&
      std::ranges::any_of(runners, starved, &SideRunner::samples)) {
    return false;
  }
  if (done < planned) {
    // The plan counts on the fastest round that the probe saw, and most are slower.
    const double enough = done < rounds_for_stalls || plan_.iterations.head == 1
                              ? most_seconds_for_stalls
                              : planned * plan_.round_seconds;
    return std::ranges::all_of(runners, [&](const SideRunner& runner) {
      return stats::net_seconds(runner.samples(), pair_.parallel) < enough;
    });
  }
  if (runners.size() == 1 || done >= planned + most_added_rounds) {
    return false;
  }
  const double error =
      stats::error_within(runners.front().samples(), runners.back().samples(), pair_.parallel);
  // One very noisy pair would cost several more passes, so it gets more time.
  const double stretch = std::clamp(error / (very_noisy * effort_.enough_error), 1.0, most_stretch);
  const bool too_few =
      done < rounds_to_tell_scatter || seconds < share_to_tell_scatter * effort_.enough_seconds;
  return (too_few || error > effort_.enough_error) &&
         seconds * (done + 2) / done <
             std::min(stretch * effort_.enough_seconds, effort_.most_seconds);
}

/// The rounds come in random ABBA and BAAB blocks, which cancel a steady drift and cannot fall in
/// step with a cycle.
void PairRounds::record(SideRunners& runners) {
  for (auto& runner : runners) {
    if (!pair_.parallel) {
      runner.confine(std::array{core_});
    }
    runner.start_recording(plan_.iterations[runner.side()], plan_.round_seconds);
  }
  const double start = machine_->now();
  std::size_t first = 0;
  for (int done = 0; wants_more(runners, done, machine_->now() - start); ++done) {
    first = done % 2 == 0 ? machine_->random() % 2 : 1 - first;
    if (pair_.sliced) {
      run_sliced(runners, pair_.finely_sliced, *machine_);
      continue;
    }
    for (std::size_t i = 0; i < runners.size(); ++i) {
      runners[(first + i) % runners.size()].run_round();
    }
  }
}

void PairRounds::finish(SideRunners& runners) {
  learn(runners, *setup_);
  for (auto& runner : runners) {
    pair_.sides[runner.side()] = runner.finish();
  }
}

std::optional<model::PairSamples> PairRounds::result() {
  for (const Side side : both_sides) {
    learn(pair_, side, *setup_);
  }
  pair_.threads_overlap = setup_->threads_overlap;
  const bool right = pair_.parallel == setup_->parallel && !(pair_.sliced && setup_->unsliceable);
  return right ? std::optional(std::move(pair_)) : std::nullopt;
}

}  // namespace rlbench::measure

#include "lib/measure/pair_rounds.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "lib/stats/estimator.hpp"

namespace rlbench::measure {
namespace {

constexpr double slice_seconds = 0.010;
// On average this many threads were ready to run: more than hand-overs between them explain.
constexpr double crowded = 1.25;
constexpr double seconds_to_see_starving = 0.25;

// A sliced round this much faster than a whole one got on while frozen, as a wait that spins does.
// That gives a half; the machine's own drift gives three quarters.
constexpr double too_fast = 0.62;

// Rounds are added to a short pair until their scatter is this small beside a process's own bias.
// With time to spare, they are added until it is negligible.
constexpr double tolerable_error = 0.02;
constexpr double negligible_error = 0.004;
constexpr int most_spare_rounds = 256;

void warm_up(SideRunner& runner, const Plan& plan) {
  if (runner.traits().process_per_round || plan.cold || plan.warm_up_rounds == 0) {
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
    setup.parallel = setup.parallel || threads.parallel() || (calibrated && calibrated->threaded);
    setup.unsliceable = setup.unsliceable || threads.waits() || threads.escaped() ||
                        runner.traits().runs_while_frozen;
  }
}

/// Runs one round of each side, in alternating slices, starting with `first`.
void run_sliced(SideRunners& runners, std::size_t first) {
  std::array<bool, 2> ended{};
  for (std::size_t next = first; !ended[0] || !ended[1]; next = 1 - next) {
    ended.at(next) = ended.at(next) || runners[next].run_slice(slice_seconds);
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

bool advanced_while_frozen(const model::SideSamples& side, bool parallel, double seconds_per_call) {
  const double whole = seconds_per_call * static_cast<double>(side.iterations);
  return std::ranges::all_of(side.rounds, [&](const model::Round& round) {
    return stats::net_seconds(round, parallel) < too_fast * whole;
  });
}

void learn(const model::PairSamples& pair, Side side, PairSetup& setup) {
  const auto& samples = pair.sides[side];
  if (!pair.sliced) {
    setup.parallel = setup.parallel || starved(samples);
  } else if (advanced_while_frozen(samples, pair.parallel, setup.seconds_per_call[side])) {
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

PairRounds::PairRounds(bool two_sides, bool in_pass, PairSetup& setup, Machine& machine)
    : two_sides_(two_sides), setup_(&setup), machine_(&machine), pair_{.in_pass = in_pass} {}

void PairRounds::probe_or_warm_up(SideRunners& runners) {
  for (auto& runner : runners) {
    if (setup_->plan) {
      warm_up(runner, *setup_->plan);
      continue;
    }
    const auto found = probe(runner, *machine_, pair_.in_pass);
    // A side that is measured without the other stands for both.
    probes_[runner.side()] = found;
    probes_[two_sides_ ? runner.side() : other(runner.side())] = found;
    setup_->seconds_per_call[runner.side()] = found.seconds_per_call;
    if (found.warning) {
      setup_->warnings.insert(*found.warning);
    }
  }
  learn(runners, *setup_);
}

void PairRounds::choose_method() {
  plan_ = setup_->plan.value_or(Plan());
  const auto cores = machine_->cores();
  core_ = cores.at(machine_->random() % cores.size());
  pair_.parallel = setup_->parallel;
  pair_.cores = setup_->parallel ? static_cast<int>(cores.size()) : 1;
  pair_.sliced = plan_.long_rounds && !setup_->unsliceable && two_sides_;
}

/// The rounds come in random ABBA and BAAB blocks, which cancel a steady drift and cannot fall in
/// step with a cycle.
void PairRounds::record(SideRunners& runners, const TurnSeconds& seconds) {
  for (auto& runner : runners) {
    if (!pair_.parallel) {
      runner.confine(std::array{core_});
    }
    runner.start_recording(plan_.iterations[runner.side()]);
  }
  const double start = machine_->now();
  const auto wants_more = [&](int done) {
    const double elapsed = machine_->now() - start;
    // The pair will be redone on all the cores, and threads that spin for one can take very long.
    if (!pair_.parallel && !pair_.sliced && elapsed > seconds_to_see_starving && done % 2 == 0 &&
        std::ranges::any_of(runners, starved, &SideRunner::samples)) {
      return false;
    }
    if (done < plan_.rounds || plan_.most_rounds == 0 || done % 2 == 1) {
      return done < plan_.rounds || plan_.most_rounds > 0;
    }
    const double error =
        stats::error_within(runners.front().samples(), runners.back().samples(), pair_.parallel);
    return elapsed < seconds.most &&
           ((done < plan_.most_rounds && error > tolerable_error) ||
            (done < most_spare_rounds && error > negligible_error && elapsed < seconds.spare));
  };
  std::size_t first = 0;
  for (int done = 0; wants_more(done); ++done) {
    first = done % 2 == 0 ? machine_->random() % 2 : 1 - first;
    if (pair_.sliced) {
      run_sliced(runners, first);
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
  const bool right = pair_.parallel == setup_->parallel && !(pair_.sliced && setup_->unsliceable);
  return right ? std::optional(std::move(pair_)) : std::nullopt;
}

}  // namespace rlbench::measure

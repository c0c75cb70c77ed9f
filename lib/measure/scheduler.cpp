#include "lib/measure/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "lib/measure/time_left.hpp"
#include "lib/text/text.hpp"

namespace rlbench::measure {
namespace {

using Turns = std::vector<BenchmarkMeasurement*>;

// An estimate visits every benchmark, so it is not made for each pair of a large suite.
constexpr double estimate_period_seconds = 0.25;

// Longer pairs save passes, so rounds get this share of what a pass costs before any is run.
constexpr double share_for_rounds = 0.6;

// The rounds of one pass may take about this share of a budget.
constexpr double share_for_one_pass = 0.25;

// Noise seldom gives even one pair that is this far beyond the threshold.
constexpr double far_beyond_pct = 33;

bool finished(const BenchmarkMeasurement& measurement) { return measurement.pairs_left() == 0; }

/// The suites of a benchmark's sides. One pass serves the benchmarks for which these are equal.
std::pair<const suite::Suite*, const suite::Suite*> suites_of(const BenchmarkMeasurement& each) {
  const auto& [base, head] = each.built();
  return {base ? base->suite : nullptr, head ? head->suite : nullptr};
}

Turns in_order_of_pass(const Turns& members, std::uint64_t number) {
  std::vector<const model::Benchmark*> listed;
  for (const auto* member : members) {
    if (const auto& own = member->built()[member->built().head ? Side::head : Side::base]) {
      listed.push_back(&own->benchmark);
    }
  }
  return {std::from_range, order_of_pass(listed, number) |
                               std::views::transform([&](std::size_t i) { return members[i]; })};
}

class Scheduler {
 public:
  Scheduler(std::span<BenchmarkMeasurement> measurements, const suite::RunOptions& options,
            std::optional<double> budget_seconds, Machine& machine, progress::Progress& progress,
            const model::MemoryLimit& memory)
      : measurements_(measurements),
        options_(&options),
        budget_seconds_(budget_seconds),
        machine_(&machine),
        progress_(&progress),
        memory_(memory),
        start_(machine.now()) {}

  /// Gives each benchmark that is waiting a turn. Returns whether any was.
  bool give_turns() {
    ++turn_;
    std::vector<Turns> passes;
    std::map<decltype(suites_of(measurements_.front())), std::size_t> pass_of;
    Turns alone;
    for (auto& each : measurements_) {
      if (!gets_a_turn(each)) {
        continue;
      }
      if (each.in_passes()) {
        const auto index = pass_of.try_emplace(suites_of(each), passes.size()).first->second;
        passes.resize(pass_of.size());
        passes[index].push_back(&each);
      } else {
        alone.push_back(&each);
      }
    }
    // A benchmark that has nobody to share with loses nothing by having processes of its own.
    std::erase_if(passes, [&](const Turns& members) {
      const bool lone = turn_ == 1 && members.size() == 1;
      alone.insert(alone.end(), lone ? 1 : 0, members.front());
      return lone;
    });
    std::ranges::shuffle(alone, machine_->random);
    std::ranges::stable_partition(alone, [&](const auto* each) { return is_urgent(*each); });
    for (auto* each : alone) {
      take_turn_alone(*each);
    }
    for (const auto& members : passes) {
      run_pass(in_order_of_pass(
          budget_seconds_ && turn_ > 1
              ? those_that_fit(members, start_ + *budget_seconds_ - machine_->now(), start_seconds_)
              : members,
          turn_));
    }
    return !alone.empty() || !passes.empty();
  }

 private:
  [[nodiscard]] bool gets_a_turn(const BenchmarkMeasurement& each, bool running = false) const {
    const bool must_start = !running && (each.in_passes() || each.samples().suspect);
    const double end = machine_->now() - start_ + each.seconds_per_pair().value_or(0) +
                       (must_start ? start_seconds_ : 0);
    return !finished(each) && (!budget_seconds_ || end <= *budget_seconds_);
  }

  /// The time may run out, so a suspect goes first, and keeps its turn until its next checkpoint.
  [[nodiscard]] bool is_urgent(const BenchmarkMeasurement& each) const {
    return budget_seconds_ && each.looks_slower();
  }

  void show(const BenchmarkMeasurement& next, std::string_view how) {
    const double elapsed = machine_->now() - start_;
    if (elapsed >= estimate_due_) {
      estimate_due_ = elapsed + estimate_period_seconds;
      done_ = std::ranges::count_if(measurements_, finished);
      share_ = seconds_left(measurements_, start_seconds_).transform([&](double left) {
        return std::min(1.0, elapsed / std::min(elapsed + left, budget_seconds_.value_or(1e18)));
      });
    }
    progress_->update(share_, fmt::format("{} of {} done, now {} ({})", done_, measurements_.size(),
                                          next.samples().fullname, how));
  }

  void take_turn_alone(BenchmarkMeasurement& each) {
    for (bool more = true; more && gets_a_turn(each);) {
      show(each, std::to_string(each.samples().pairs.size() + 1));
      const bool before_checkpoint = each.pairs_left() > 1;
      each.measure_next_pair(*options_, *machine_);
      more = before_checkpoint && is_urgent(each);
    }
  }

  /// After a benchmark that spoils the processes, fresh ones go on with the rest.
  void run_pass(Turns waiting) {
    while (true) {
      std::erase_if(waiting, [&](const auto* each) { return !gets_a_turn(*each); });
      if (waiting.empty()) {
        return;
      }
      const auto served = serve(waiting);
      waiting.erase(waiting.begin(), waiting.begin() + std::max(served, 1L));
    }
  }

  /// Serves the first of `waiting`, and as many more as one pair of processes can. Returns how
  /// many.
  std::ptrdiff_t serve(const Turns& waiting) {
    auto options = *options_;
    options.seed = turn_;
    const std::vector sides(std::from_range,
                            waiting | std::views::transform(&BenchmarkMeasurement::remaining));
    machine_->start_spending(&TimeSpent::start_ups);
    const double start_ups_before = machine_->spent.start_ups;
    auto pass = std::make_unique<Pass>(sides, options, *machine_);
    Turns served;
    PassOutcome last;
    bool goes_on = true;
    bool urgent = false;
    TurnSeconds seconds{.spare = share_for_rounds * (start_seconds_ + longest_set_up_seconds_) /
                                 static_cast<double>(waiting.size())};
    if (budget_seconds_) {
      seconds.most =
          share_for_one_pass * *budget_seconds_ / static_cast<double>(measurements_.size());
    }
    longest_set_up_seconds_ = 0;
    for (auto* each : waiting) {
      if (!goes_on || urgent || (!served.empty() && !gets_a_turn(*each, true))) {
        break;
      }
      show(*each, fmt::format("pass {}", turn_));
      const auto before = machine_->spent;
      last = pass->measure_next(each->setup(), seconds);
      machine_->start_spending(&TimeSpent::set_ups);
      const double set_up = machine_->spent.set_ups - before.set_ups;
      longest_set_up_seconds_ = std::max(longest_set_up_seconds_, set_up);
      goes_on = each->add(last, set_up + machine_->spent.rounds - before.rounds, memory_) &&
                pass->usable();
      served.push_back(each);
      urgent = budget_seconds_ && !pass_was_paused_ && each->looks_slower(far_beyond_pct);
    }
    try {
      if (pass->usable()) {
        pass->dismiss();
      }
    } catch (const SideStopped& stop) {
      last = {.failed_cleaning_up = true};
      last.stopped[stop.side] = stop.why;
      served.back()->add(last, 0, memory_);
    }
    pass.reset();
    machine_->start_spending(nullptr);
    start_seconds_ = machine_->spent.start_ups - start_ups_before;
    follow_up(served, last);
    // The budget may not last for the passes, and one regression is enough to fail the run.
    if (urgent) {
      pass_was_paused_ = true;
      served.back()->leave_passes();
      take_turn_alone(*served.back());
    }
    return std::ssize(served);
  }

  /// Tries a benchmark that failed in a pass alone, at once: no budget may leave a failure untold.
  void follow_up(const Turns& served, const PassOutcome& last) {
    const auto failed = [](const auto& stopped) {
      return std::ranges::any_of(both_sides,
                                 [&](Side side) { return stopped[side] && stopped[side]->failed; });
    };
    if (!failed(last.stopped)) {
      return;
    }
    auto& blamed = *served.back();
    show(blamed, "alone");
    blamed.measure_next_pair(*options_, *machine_);
    if (last.failed_cleaning_up && !blamed.samples().pairs.empty()) {
      // The fault is in the clean-up of what an earlier benchmark had set up.
      std::ranges::for_each(served, &BenchmarkMeasurement::leave_passes);
    }
  }

  std::span<BenchmarkMeasurement> measurements_;
  const suite::RunOptions* options_;
  std::optional<double> budget_seconds_;
  Machine* machine_;
  progress::Progress* progress_;
  model::MemoryLimit memory_;
  double start_;
  std::uint64_t turn_ = 0;
  /// Whether a pass has been cut short to decide a benchmark that looked far slower.
  bool pass_was_paused_ = false;
  /// What starting and ending the latest pass's processes took.
  double start_seconds_ = 0;
  /// The longest of its set-ups, which holds any slow fixture that its benchmarks share.
  double longest_set_up_seconds_ = 0;
  double estimate_due_ = 0;
  std::optional<double> share_;
  std::ptrdiff_t done_ = 0;
};

}  // namespace

model::StopReason measure_all(std::span<BenchmarkMeasurement> measurements,
                              const suite::RunOptions& options,
                              std::optional<double> budget_seconds, Machine& machine,
                              progress::Progress& progress, const model::MemoryLimit& memory) {
  progress.begin("Measuring " + text::counted(measurements.size(), "benchmark"));
  try {
    for (Scheduler scheduler(measurements, options, budget_seconds, machine, progress, memory);
         scheduler.give_turns();) {
    }
  } catch (const process::Interrupted&) {
    machine.start_spending(nullptr);
    progress.finish("interrupted");
    return model::StopReason::interrupted;
  } catch (const Error&) {
    progress.finish("failed");
    throw;
  }
  machine.start_spending(nullptr);
  const bool all_finished = std::ranges::all_of(measurements, finished);
  progress.finish(all_finished ? "done" : "out of budget");
  return all_finished ? model::StopReason::finished : model::StopReason::out_of_budget;
}

}  // namespace rlbench::measure

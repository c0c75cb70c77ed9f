#include "lib/measure/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "lib/text/text.hpp"

namespace rlbench::measure {
namespace {

// An estimate visits every benchmark, so it is not made for each pair of a large suite.
constexpr double estimate_period_seconds = 0.25;

// The rounds of one turn may take about this share of a budget.
constexpr double share_for_one_turn = 0.25;

/// The benchmarks that one pass can serve. Every pass loads them all, so that the import of a
/// file does not depend on which of its benchmarks are reached or decided.
struct Group {
  /// Their positions among all the measurements.
  std::vector<std::size_t> members;
  Sides<std::vector<const suite::BuiltBenchmark*>> built;
  /// What starting and ending the latest pass took.
  double start_seconds = 0;
};

std::vector<Group> groups_of(std::span<const BenchmarkMeasurement> measurements) {
  std::vector<Group> groups;
  std::map<std::pair<const suite::Suite*, const suite::Suite*>, std::size_t> by_suites;
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    const auto& built = measurements[i].built();
    if (!measurements[i].is_loaded_by_passes()) {
      continue;
    }
    const std::pair suites(built.base ? built.base->suite : nullptr,
                           built.head ? built.head->suite : nullptr);
    const auto index = by_suites.try_emplace(suites, groups.size()).first->second;
    groups.resize(by_suites.size());
    groups[index].members.push_back(i);
    for (const Side side : both_sides) {
      if (const auto& own = built[side]) {
        groups[index].built[side].push_back(&*own);
      }
    }
  }
  return groups;
}

class Scheduler {
 public:
  Scheduler(std::span<BenchmarkMeasurement> measurements, const suite::RunOptions& options,
            double budget_seconds, Machine& machine, progress::Progress& progress)
      : measurements_(measurements),
        groups_(groups_of(measurements)),
        needs_(std::from_range, measurements | std::views::transform(&BenchmarkMeasurement::need)),
        options_(&options),
        budget_seconds_(budget_seconds),
        machine_(&machine),
        progress_(&progress),
        start_(machine.now()),
        count_(needs_.size() -
               static_cast<std::size_t>(std::ranges::count(needs_, 0, &Need::pairs_left))) {}

  /// Gives each benchmark that is due a pair. Returns whether any got one.
  bool give_turns() {
    ++turn_;
    served_any_ = false;
    auto due = next_turn(needs_, seconds_left());
    if (std::isinf(budget_seconds_)) {
      std::ranges::shuffle(due, machine_->random);
    }
    std::vector<bool> in_pass(needs_.size());
    for (const std::size_t i : due) {
      in_pass[i] = measurements_[i].phase() == Phase::in_passes;
      if (!in_pass[i] && may_begin(needs_, i, seconds_left())) {
        measure_fresh(i);
      }
    }
    for (auto& group : groups_) {
      std::vector<std::size_t> positions;
      for (std::size_t position = 0; position < group.members.size(); ++position) {
        positions.insert(positions.end(), in_pass[group.members[position]] ? 1 : 0, position);
      }
      // No benchmark is to follow another's shared set-up in every pass.
      if (turn_ % 2 == 0) {
        std::ranges::reverse(positions);
      }
      run_pass(group, positions);
    }
    return served_any_;
  }

 private:
  [[nodiscard]] double seconds_left() const { return start_ + budget_seconds_ - machine_->now(); }

  /// The first turn is to show what every benchmark costs, and which look slower.
  [[nodiscard]] Allowance allowance(double start_seconds = 0) const {
    const auto count = static_cast<double>(count_);
    return {.start_seconds = start_seconds,
            .most_seconds = share_for_one_turn * budget_seconds_ / count};
  }

  void announce(std::size_t next, std::string_view how) {
    served_any_ = true;
    const double elapsed = machine_->now() - start_;
    if (elapsed >= estimate_due_) {
      estimate_due_ = elapsed + estimate_period_seconds;
      left_ = needs_.size() -
              static_cast<std::size_t>(std::ranges::count(needs_, 0, &Need::pairs_left));
      share_ = seconds_needed(needs_).transform([&](double left) {
        return std::min(1.0, elapsed / std::min(elapsed + left, budget_seconds_));
      });
    }
    progress_->update(share_, fmt::format("{} of {} done, now {} ({})", count_ - left_, count_,
                                          measurements_[next].samples().fullname, how));
  }

  void measure_fresh(std::size_t i) {
    announce(i, std::to_string(needs_[i].pairs_done + 1));
    measurements_[i].measure_next_pair(*options_, *machine_, allowance());
    needs_[i] = measurements_[i].need();
  }

  /// After a benchmark that spoils the workers, fresh ones go on with the rest.
  void run_pass(Group& group, std::span<const std::size_t> positions) {
    auto options = *options_;
    options.seed = turn_;
    const double share_of_start = group.start_seconds / static_cast<double>(positions.size());
    std::optional<Pass> pass;
    std::vector<std::size_t> served;
    double start_ups_before = 0;
    for (const std::size_t position : positions) {
      const std::size_t i = group.members[position];
      if (!may_begin(needs_, i, seconds_left() - (pass ? 0 : group.start_seconds))) {
        continue;
      }
      announce(i, fmt::format("pass {}", turn_));
      if (!pass) {
        start_ups_before = machine_->time_spent().start_ups;
        pass.emplace(group.built, options, *machine_);
        served.clear();
      }
      auto& each = measurements_[served.emplace_back(i)];
      const bool needs_fresh =
          each.measure_in(*pass, position, turn_, *machine_, allowance(share_of_start));
      group.start_seconds = machine_->time_spent().start_ups - start_ups_before;
      needs_[i] = each.need();
      needs_[i].start_seconds = each.phase() == Phase::in_passes ? group.start_seconds : 0;
      if (!pass->usable()) {
        pass.reset();
      }
      if (needs_fresh) {
        measure_fresh(i);  // At once, so that no budget can leave a failure untold.
      }
    }
    if (pass && !pass->dismiss()) {
      // Only fresh processes can tell whose shared set-up failed as it was torn down.
      pass.reset();
      for (const std::size_t i : served) {
        if (const auto& stopped = measurements_[i].samples().stopped;
            !stopped.base && !stopped.head) {
          measure_fresh(i);
        }
      }
    }
  }

  std::span<BenchmarkMeasurement> measurements_;
  std::vector<Group> groups_;
  std::vector<Need> needs_;
  const suite::RunOptions* options_;
  double budget_seconds_;
  Machine* machine_;
  progress::Progress* progress_;
  double start_;
  /// How many benchmarks there were to measure at the start.
  std::size_t count_;
  std::uint64_t turn_ = 0;
  bool served_any_ = false;
  double estimate_due_ = 0;
  std::optional<double> share_;
  std::size_t left_ = 0;
};

}  // namespace

model::StopReason measure_all(std::span<BenchmarkMeasurement> measurements,
                              const suite::RunOptions& options,
                              std::optional<double> budget_seconds, Machine& machine,
                              progress::Progress& progress) {
  const auto count = std::ranges::count_if(
      measurements, [](const auto& each) { return each.phase() != Phase::over; });
  if (count == 0) {
    return model::StopReason::finished;
  }
  progress.begin("Measuring " + text::counted(static_cast<std::size_t>(count), "benchmark"));
  try {
    const double seconds = budget_seconds.value_or(std::numeric_limits<double>::infinity());
    for (Scheduler scheduler(measurements, options, seconds, machine, progress);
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
  const bool finished = std::ranges::all_of(
      measurements, [](const auto& each) { return each.phase() == Phase::over; });
  progress.finish(finished ? "done" : "out of budget");
  return finished ? model::StopReason::finished : model::StopReason::out_of_budget;
}

std::string describe(const TimeSpent& spent) {
  return fmt::format(
      "Time spent: builds {:.1f}s, observing {:.1f}s, start-ups {:.1f}s, set-ups {:.1f}s, rounds "
      "{:.1f}s",
      spent.builds, spent.observing, spent.start_ups, spent.set_ups, spent.rounds);
}

}  // namespace rlbench::measure

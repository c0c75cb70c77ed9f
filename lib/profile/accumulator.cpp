#include "lib/profile/accumulator.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/profile/prune.hpp"
#include "lib/stats/student.hpp"

namespace rlbench::profile {
namespace {

constexpr std::size_t most_functions = 20;
constexpr std::size_t most_stacks = 300;
// The chance that the spread between pairs lets an unchanged function through.
constexpr double alpha = 0.01;
// A few pairs can agree by luck, so the growth must also clear the error of counting samples.
constexpr double standard_errors = 3;
// Of a call. Among hundreds of small functions, some would clear both by chance.
constexpr double least_share = 0.005;

}  // namespace

void ProfileAccumulator::FunctionTotals::add(const FunctionTotals& pair) {
  seconds.base += pair.seconds.base;
  seconds.head += pair.seconds.head;
  squared_growth += pair.growth() * pair.growth();
  variance += pair.variance;
}

void ProfileAccumulator::add_counts(Side side, const Counts& counts, double weight,
                                    std::map<Frame, FunctionTotals>& functions) {
  std::map<Frame, double> own;
  for (const auto& [stack, count] : counts) {
    const auto samples = static_cast<double>(count);
    auto& totals = stacks_[{std::from_range, stack | std::views::transform(&Frame::name)}];
    totals.seconds[side] += samples * weight;
    // What it cancels was counted with as much error.
    totals.variance[side] += weight < 0 ? 2 * samples * weight * weight : 0;
    own[stack.back()] += samples;
    samples_[side] += count;
  }
  const double all = total_of(counts);
  for (const auto& [frame, samples] : own) {
    auto& totals = functions[frame];
    totals.seconds[side] += samples * weight;
    totals.variance += samples * (1 - (samples / all)) * weight * weight;
  }
}

void ProfileAccumulator::add(const Sides<SideCounts>& pair) {
  FunctionTotals whole;
  std::map<Frame, FunctionTotals> functions;
  for (const Side side : both_sides) {
    const auto& [counts, deducted, weight] = pair[side];
    add_counts(side, counts, weight, functions);
    add_counts(side, deducted, -weight, functions);
    whole.seconds[side] = (total_of(counts) - total_of(deducted)) * weight;
  }
  for (const auto& [frame, totals] : functions) {
    functions_[frame].add(totals);
  }
  total_.add(whole);
  ++pairs_;
}

double ProfileAccumulator::margin(const FunctionTotals& totals) const {
  const auto count = static_cast<double>(pairs_);
  const double squares = totals.squared_growth - (totals.growth() * totals.growth() / count);
  const double error = std::sqrt(std::max(squares, 0.0) * count / (count - 1));
  return std::max(stats::student_critical_value(count - 1, alpha) * error,
                  standard_errors * std::sqrt(totals.variance));
}

bool ProfileAccumulator::grew(const FunctionTotals& totals) const {
  return totals.growth() > least_share * total_.seconds.base && totals.growth() > margin(totals);
}

double ProfileAccumulator::half_of_loss(double change_pct) const {
  return total_.seconds.base * ((100 / (100 + change_pct)) - 1) / 2;
}

bool ProfileAccumulator::explains(double change_pct) const {
  double growth = 0;
  for (const auto& [frame, totals] : functions_) {
    growth += grew(totals) ? totals.growth() : 0;
  }
  return growth > half_of_loss(change_pct);
}

bool ProfileAccumulator::rules_out(double change_pct) const {
  return total_.growth() + margin(total_) <= half_of_loss(change_pct);
}

model::Profile ProfileAccumulator::profile(const std::string& event) const {
  const auto mean = [count = static_cast<double>(pairs_)](const Sides<double>& sum) {
    return Sides<double>{.base = std::max(sum.base, 0.0) / count,
                         .head = std::max(sum.head, 0.0) / count};
  };
  model::Profile result{.event = event, .samples = samples_};
  for (const auto& [frame, totals] : functions_) {
    if (grew(totals)) {
      result.functions.push_back(
          {.name = frame.name, .object = frame.object, .seconds_per_call = mean(totals.seconds)});
    }
  }
  std::ranges::stable_sort(result.functions, {}, [](const model::FunctionCost& function) {
    return function.seconds_per_call.base - function.seconds_per_call.head;
  });
  result.functions.resize(std::min(result.functions.size(), most_functions));
  for (const auto& [frames, totals] : stacks_) {
    // Otherwise it is set-up, which the deduction cancelled but for noise.
    if (totals.seconds.base > standard_errors * std::sqrt(totals.variance.base) ||
        totals.seconds.head > standard_errors * std::sqrt(totals.variance.head)) {
      result.stacks.push_back({.frames = frames, .seconds_per_call = mean(totals.seconds)});
    }
  }
  result.stacks = pruned(result.stacks, most_stacks);
  return result;
}

}  // namespace rlbench::profile

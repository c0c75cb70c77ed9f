#include "lib/profile/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/compare/student.hpp"
#include "lib/profile/prune.hpp"

namespace rlbench::profile {
namespace {

using compare::Side;
using compare::Sides;

constexpr std::size_t most_functions = 20;
constexpr std::size_t most_stacks = 300;
// The chance that the spread between pairs lets an unchanged function through.
constexpr double alpha = 0.01;
// A few pairs can agree by luck, so the growth must also clear the error of counting samples.
constexpr double standard_errors = 3;
// Of a call. Among hundreds of small functions, some would clear both by chance.
constexpr double least_share = 0.005;

}  // namespace

void Ledger::Account::add(const Account& pair) {
  seconds.base += pair.seconds.base;
  seconds.head += pair.seconds.head;
  squared_growth += pair.growth() * pair.growth();
  variance += pair.variance;
}

void Ledger::enter(Side side, const Counts& counts, double weight,
                   std::map<Frame, Account>& functions) {
  std::map<Frame, double> own;
  for (const auto& [stack, count] : counts) {
    const auto samples = static_cast<double>(count);
    auto& account = stacks_[{std::from_range, stack | std::views::transform(&Frame::name)}];
    account.seconds[side] += samples * weight;
    // What it cancels was counted with as much error.
    account.variance[side] += weight < 0 ? 2 * samples * weight * weight : 0;
    own[stack.back()] += samples;
    samples_[side] += count;
  }
  const double all = total_of(counts);
  for (const auto& [frame, samples] : own) {
    auto& account = functions[frame];
    account.seconds[side] += samples * weight;
    account.variance += samples * (1 - (samples / all)) * weight * weight;
  }
}

void Ledger::add(const Sides<Tally>& pair) {
  Account whole;
  std::map<Frame, Account> functions;
  for (const Side side : compare::both_sides) {
    const auto& [counts, deducted, weight] = pair[side];
    enter(side, counts, weight, functions);
    enter(side, deducted, -weight, functions);
    whole.seconds[side] = (total_of(counts) - total_of(deducted)) * weight;
  }
  for (const auto& [frame, account] : functions) {
    functions_[frame].add(account);
  }
  total_.add(whole);
  ++pairs_;
}

double Ledger::margin(const Account& account) const {
  const auto count = static_cast<double>(pairs_);
  const double squares = account.squared_growth - (account.growth() * account.growth() / count);
  const double error = std::sqrt(std::max(squares, 0.0) * count / (count - 1));
  return std::max(compare::student_critical_value(count - 1, alpha) * error,
                  standard_errors * std::sqrt(account.variance));
}

bool Ledger::grew(const Account& account) const {
  return account.growth() > least_share * total_.seconds.base && account.growth() > margin(account);
}

double Ledger::half_of_loss(double change_pct) const {
  return total_.seconds.base * ((100 / (100 + change_pct)) - 1) / 2;
}

bool Ledger::explains(double change_pct) const {
  double growth = 0;
  for (const auto& [frame, account] : functions_) {
    growth += grew(account) ? account.growth() : 0;
  }
  return growth > half_of_loss(change_pct);
}

bool Ledger::rules_out(double change_pct) const {
  return total_.growth() + margin(total_) <= half_of_loss(change_pct);
}

compare::Profile Ledger::profile(const std::string& event) const {
  const auto mean = [count = static_cast<double>(pairs_)](const Sides<double>& sum) {
    return Sides<double>{.base = std::max(sum.base, 0.0) / count,
                         .head = std::max(sum.head, 0.0) / count};
  };
  compare::Profile result{.event = event, .samples = samples_};
  for (const auto& [frame, account] : functions_) {
    if (grew(account)) {
      result.functions.push_back(
          {.name = frame.name, .object = frame.object, .seconds_per_call = mean(account.seconds)});
    }
  }
  std::ranges::stable_sort(result.functions, {}, [](const compare::FunctionCost& function) {
    return function.seconds_per_call.base - function.seconds_per_call.head;
  });
  result.functions.resize(std::min(result.functions.size(), most_functions));
  for (const auto& [frames, account] : stacks_) {
    // Otherwise it is set-up, which the deduction cancelled but for noise.
    if (account.seconds.base > standard_errors * std::sqrt(account.variance.base) ||
        account.seconds.head > standard_errors * std::sqrt(account.variance.head)) {
      result.stacks.push_back({.frames = frames, .seconds_per_call = mean(account.seconds)});
    }
  }
  result.stacks = pruned(result.stacks, most_stacks);
  return result;
}

}  // namespace rlbench::profile

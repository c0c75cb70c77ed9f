#include "lib/compare/run_plan.hpp"

#include <algorithm>
#include <cmath>

#include "lib/suite/google_suite.hpp"

namespace rlbench::compare {
namespace {

// Per side. Each run is a fresh process, so a few average out what biases a single one.
constexpr double most_rounds = 12;
constexpr double most_seconds = 2;

}  // namespace

Plan plan_runs(const Sides<suite::Pace>& paces) {
  const auto& [base, head] = paces;
  Plan plan{.iterations = {.base = suite::calls_to_fill_a_run(base.seconds_per_call),
                           .head = suite::calls_to_fill_a_run(head.seconds_per_call)},
            .warm_up_rounds = 0};
  // Equal counts do equal work, unless one side would then take far longer.
  const auto [fewer, more] = std::minmax({plan.iterations.base, plan.iterations.head});
  for (const Side side : both_sides) {
    plan.iterations[side] =
        paces[side].fixed_calls.value_or(more <= 4 * fewer ? more : plan.iterations[side]);
  }
  const double run = std::max(base.seconds_per_run, head.seconds_per_run);
  plan.rounds = std::max(2, 2 * static_cast<int>(std::min(most_rounds, most_seconds / run) / 2));
  return plan;
}

std::optional<Plan> plan_runs(std::span<const Player> players) {
  Sides<suite::Pace> paces;
  for (const auto& player : players) {
    const auto& pace = player.traits().pace;
    if (!pace) {
      return std::nullopt;
    }
    paces[player.side()] = *pace;
    if (players.size() == 1) {
      paces = {.base = *pace, .head = *pace};
    }
  }
  return plan_runs(paces);
}

}  // namespace rlbench::compare

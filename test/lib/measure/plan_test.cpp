#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "lib/measure/plan.hpp"

namespace rlbench::measure {
namespace {

using Counts = Sides<std::int64_t>;

Plan plan_of(double base, double head, const Sides<suite::Traits>& traits = {}) {
  return make_plan({.base = {.traits = traits.base, .seconds_per_call = base},
                    .head = {.traits = traits.head, .seconds_per_call = head}});
}

Plan plan_of_runs(const suite::CalibratedTiming& base, const suite::CalibratedTiming& head) {
  return plan_of(1, 1, {.base = {.calibrated = base}, .head = {.calibrated = head}});
}

suite::CalibratedTiming timing(std::int64_t calls, double seconds_per_run = 0.02) {
  return {.seconds_per_run = seconds_per_run, .calls = calls};
}

}  // namespace

TEST_CASE("a long pair has 40 rounds or 2 s, and at least 1000 calls or 1 s") {
  CHECK(plan_of(0.04, 0.04).long_pair_rounds == 40);
  CHECK(plan_of(0.008, 0.008).long_pair_rounds == 124);
  CHECK(plan_of(0.02, 0.4).long_pair_rounds == 4);
  CHECK(plan_of(0.003, 0.003).long_pair_rounds == 332);
  CHECK(plan_of(1e-17, 1e-17).long_pair_rounds == 1000);
  CHECK(plan_of(0.000125, 0.000125).long_pair_rounds == 250);
}

TEST_CASE("a side that is a million times slower does not inherit the other's iterations") {
  const auto plan = plan_of(1e-8, 1e-2);
  CHECK(plan.iterations.base >= 50'000);
  CHECK(plan.iterations.head == 1);
}

TEST_CASE("a round is whole batches, and its length counts them") {
  const Sides<suite::Traits> traits{.base = {.batch = 7}, .head = {.batch = 10}};
  const auto slow = plan_of(0.02, 0.02, traits);
  CHECK(slow.iterations == Counts{.base = 7, .head = 10});
  CHECK(slow.long_pair_rounds == 10);
  const auto quick = plan_of(1e-6, 1e-6, traits);
  CHECK(quick.iterations.base % 7 == 0);
  CHECK(quick.iterations.base >= 500);
  CHECK(quick.iterations.head % 10 == 0);
}

TEST_CASE("any two speeds get whole blocks of rounds that are long enough to time") {
  CHECK(rc::check([](bool single_call) {
    const auto speed = [] {
      return std::pow(10.0, *rc::gen::resize(100, rc::gen::inRange(-100, 20)) / 10.0);
    };
    const Sides<double> seconds{.base = speed(), .head = speed()};
    const auto round =
        single_call ? suite::RoundKind::single_call : suite::RoundKind::repeated_calls;
    const auto plan = plan_of(seconds.base, seconds.head, {.head = {.round = round}});
    RC_ASSERT(plan.long_pair_rounds >= (plan.round_seconds > 0.05 ? 2 : 40));
    RC_ASSERT(plan.short_pair_rounds >= 2 && plan.short_pair_rounds <= plan.long_pair_rounds);
    RC_ASSERT(plan.long_pair_rounds % 2 == 0 && plan.short_pair_rounds % 2 == 0);
    RC_ASSERT(plan.warm_up_rounds >= 1);
    for (const Side side : both_sides) {
      const double length = seconds[side] * static_cast<double>(plan.iterations[side]);
      RC_ASSERT(!single_call || plan.iterations[side] == 1);
      RC_ASSERT(single_call || length >= 0.999 * shortest_round_seconds);
    }
  }));
}

TEST_CASE("runs get equal counts, unless a side is far slower or fixes its own") {
  CHECK(plan_of_runs(timing(5), timing(3)).iterations == Counts{.base = 5, .head = 5});
  CHECK(plan_of_runs(timing(5), timing(1)).iterations == Counts{.base = 5, .head = 1});
  auto fixed = timing(70);
  fixed.fixed = true;
  CHECK(plan_of_runs(fixed, timing(100)).iterations == Counts{.base = 70, .head = 100});
}

TEST_CASE("a costly start makes for fewer runs") {
  CHECK(plan_of_runs(timing(5000), timing(5000)).long_pair_rounds == 12);
  CHECK(plan_of_runs(timing(5000), timing(5000, 0.05)).long_pair_rounds == 4);
  CHECK(plan_of_runs(timing(1, 0.5), timing(1, 0.5)).long_pair_rounds == 2);
  CHECK(plan_of_runs(timing(1, 60), timing(1, 60)).long_pair_rounds == 1);
}

}  // namespace rlbench::measure

#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "lib/measure/plan.hpp"

namespace rlbench::measure {

TEST_CASE("short rounds number at least 40, and long ones are few and may be sliced") {
  CHECK(make_plan({.base = 0.02, .head = 0.02}, false).rounds == 40);
  CHECK_FALSE(make_plan({.base = 0.02, .head = 0.02}, false).long_rounds);
  CHECK(make_plan({.base = 0.02, .head = 0.4}, false).rounds == 4);
  CHECK(make_plan({.base = 0.02, .head = 0.4}, false).long_rounds);
}

TEST_CASE("a side that is a million times slower does not inherit the other's iterations") {
  const auto plan = make_plan({.base = 1e-8, .head = 1e-2}, false);
  CHECK(plan.iterations.base >= 200'000);
  CHECK(plan.iterations.head == 1);
}

TEST_CASE("a slow start buys more rounds, within bounds, and a quick one changes nothing") {
  const Sides<double> seconds{.base = 0.5, .head = 0.5};
  CHECK(make_plan(seconds, false, 0.5).rounds == make_plan(seconds, false).rounds);
  CHECK(make_plan(seconds, false, 20).rounds == 10);
  CHECK(make_plan(seconds, false, 1000).rounds == 20);
}

TEST_CASE("a round is whole batches, and its length counts them") {
  const Sides<std::int64_t> batch{.base = 7, .head = 10};
  const auto slow = make_plan({.base = 0.02, .head = 0.02}, false, 0, batch);
  CHECK(slow.iterations == batch);
  CHECK(slow.long_rounds);
  const auto quick = make_plan({.base = 1e-6, .head = 1e-6}, false, 0, batch);
  CHECK(quick.iterations.base % 7 == 0);
  CHECK(quick.iterations.base >= 2000);
  CHECK(quick.iterations.head % 10 == 0);
}

TEST_CASE("in passes, the first pair can meet a stall, and later ones are never longer") {
  CHECK(rc::check([](bool single_call, bool starts_warm) {
    const double seconds = std::pow(10.0, *rc::gen::resize(100, rc::gen::inRange(-90, 20)) / 10.0);
    const auto [first, later] = plan_passes({.base = seconds, .head = seconds}, single_call,
                                            {.base = 1, .head = 1}, starts_warm);
    RC_ASSERT(first.long_rounds || first.rounds == 40);
    RC_ASSERT(later.rounds >= 2 && later.rounds % 2 == 0 && later.rounds <= later.most_rounds);
    RC_ASSERT(later.rounds * later.iterations.head <= first.rounds * first.iterations.head);
  }));
}

TEST_CASE("any two speeds get whole blocks of rounds that are long enough to time") {
  CHECK(rc::check([](bool single_call) {
    const auto speed = [] {
      return std::pow(10.0, *rc::gen::resize(100, rc::gen::inRange(-100, 20)) / 10.0);
    };
    const Sides<double> seconds{.base = speed(), .head = speed()};
    const auto plan = make_plan(seconds, single_call);
    RC_ASSERT(plan.rounds >= (plan.long_rounds ? 2 : 40) && plan.rounds % 2 == 0);
    RC_ASSERT(plan.warm_up_rounds >= 1);
    for (const Side side : both_sides) {
      const double round = seconds[side] * static_cast<double>(plan.iterations[side]);
      RC_ASSERT(!single_call || plan.iterations[side] == 1);
      RC_ASSERT(single_call || round >= 0.999 * shortest_round_seconds);
    }
  }));
}

}  // namespace rlbench::measure

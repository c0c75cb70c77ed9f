#include <catch2/catch_test_macros.hpp>

#include "lib/measure/plan.hpp"

namespace rlbench::measure {
namespace {

suite::CalibratedTiming timing(std::int64_t calls, double seconds_per_run = 0.02) {
  return {.seconds_per_run = seconds_per_run, .calls = calls};
}

}  // namespace

TEST_CASE("runs get equal counts, unless a side is far slower or fixes its own") {
  using Counts = Sides<std::int64_t>;
  CHECK(plan_self_timed({.base = timing(5), .head = timing(3)}).iterations ==
        Counts{.base = 5, .head = 5});
  CHECK(plan_self_timed({.base = timing(5), .head = timing(1)}).iterations ==
        Counts{.base = 5, .head = 1});
  auto fixed = timing(5);
  fixed.calls = 70;
  fixed.fixed = true;
  CHECK(plan_self_timed({.base = fixed, .head = timing(100)}).iterations ==
        Counts{.base = 70, .head = 100});
}

TEST_CASE("a costly start makes for fewer runs, and a long run is not sliced") {
  CHECK(plan_self_timed({.base = timing(5000), .head = timing(5000)}).rounds == 12);
  CHECK(plan_self_timed({.base = timing(5000), .head = timing(5000, 0.4)}).rounds == 4);
  const auto slow = plan_self_timed({.base = timing(1, 60), .head = timing(1, 60)});
  CHECK(slow.rounds == 2);
  CHECK_FALSE(slow.long_rounds);
}

}  // namespace rlbench::measure

#include "lib/compare/run_plan.hpp"

#include <catch2/catch_test_macros.hpp>

namespace rlbench::compare {
namespace {

suite::Pace pace(double seconds_per_call, double seconds_per_run = 0.02) {
  return {.seconds_per_call = seconds_per_call, .seconds_per_run = seconds_per_run};
}

}  // namespace

TEST_CASE("runs get equal counts, unless a side is far slower or fixes its own") {
  using Counts = Sides<std::int64_t>;
  CHECK(plan_runs({.base = pace(0.0011), .head = pace(0.0021)}).iterations ==
        Counts{.base = 5, .head = 5});
  CHECK(plan_runs({.base = pace(0.0011), .head = pace(1)}).iterations ==
        Counts{.base = 5, .head = 1});
  auto fixed = pace(0.0011);
  fixed.fixed_calls = 70;
  CHECK(plan_runs({.base = fixed, .head = fixed}).iterations == Counts{.base = 70, .head = 70});
}

TEST_CASE("a costly start makes for fewer runs, and a long run is not sliced") {
  CHECK(plan_runs({.base = pace(1e-6), .head = pace(1e-6)}).rounds == 12);
  CHECK(plan_runs({.base = pace(1e-6), .head = pace(1e-6, 0.4)}).rounds == 4);
  const auto slow = plan_runs({.base = pace(30, 60), .head = pace(30, 60)});
  CHECK(slow.rounds == 2);
  CHECK_FALSE(slow.long_rounds);
}

}  // namespace rlbench::compare

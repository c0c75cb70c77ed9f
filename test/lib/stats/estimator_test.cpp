#include <rapidcheck.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <utility>

#include "lib/stats/estimator.hpp"

namespace rlbench::stats {
namespace {

using Catch::Approx;
using model::Round;

/// Forty equal rounds on each side, with `threads` busy threads on as many cores.
model::PairSamples steady(int threads) {
  const model::SideSamples side{
      .rounds = std::vector(40, Round{.seconds = 1, .cpu_seconds = static_cast<double>(threads)})};
  return {.sides = {.base = side, .head = side}, .parallel = threads > 1, .cores = threads};
}

double change_pct(const model::PairSamples& pair) { return to_percent(log_ratio(pair)); }

}  // namespace

TEST_CASE("time kept off the core is left out, and time asleep is not") {
  CHECK(net_seconds({.seconds = 10, .cpu_seconds = 4, .delay_seconds = 5}, false) == 5);
  CHECK(net_seconds({.seconds = 10, .cpu_seconds = 4, .delay_seconds = 9}, false) == 4);
  CHECK(net_seconds({.seconds = 10, .cpu_seconds = 4, .slept = false}, false) == 4);
  CHECK(net_seconds({.seconds = 10, .cpu_seconds = 4, .delay_seconds = 5}, true) == 10);
  CHECK(net_seconds({.seconds = 10}, false) == 10);
}

TEST_CASE("a stall in every 20th round counts in full, with threads too on a quiet machine") {
  for (const int threads : {1, 2}) {
    auto pair = steady(threads);
    pair.sides.head.rounds[19].seconds = pair.sides.head.rounds[39].seconds = 6;
    CHECK(change_pct(pair) == Approx(-20));
  }
}

TEST_CASE("threaded rounds are judged by the calm ones, even when most were disturbed") {
  auto pair = steady(2);
  for (std::size_t i = 0; i < 40; ++i) {
    pair.sides.head.rounds[i] = i < 30 ? Round{.seconds = 3, .cpu_seconds = 2.5, .delay_seconds = 2}
                                       : Round{.seconds = 1.25, .cpu_seconds = 2.5};
  }
  CHECK(change_pct(pair) == Approx(-20));
}

TEST_CASE("threads that only queue behind each other are not disturbed") {
  auto pair = steady(2);
  for (auto& round : pair.sides.head.rounds) {
    round.delay_seconds = 1;
  }
  pair.sides.head.rounds[0] = {.seconds = 11, .cpu_seconds = 22, .delay_seconds = 11};
  CHECK(change_pct(pair) == Approx(-20));
}

TEST_CASE("the ratio is per call, or per item when the items differ") {
  auto pair = steady(1);
  pair.sides.head.iterations = 2;
  CHECK(change_pct(pair) == Approx(100));
  pair.sides.head.items = 50;
  CHECK(change_pct(pair) == Approx(100));
  pair.sides.base.items = 100;
  CHECK(change_pct(pair) == Approx(0).margin(1e-9));
}

TEST_CASE("no estimator favours a side: exchanging them changes only the sign") {
  CHECK(rc::check([](bool parallel, bool sliced) {
    auto pair = steady(parallel ? 2 : 1);
    pair.sliced = sliced;
    const int most_delay = *rc::gen::inRange(1, 100);
    for (const Side side : both_sides) {
      for (auto& round : pair.sides[side].rounds) {
        round.seconds += *rc::gen::inRange(0, 100) / 50.0;
        round.delay_seconds = *rc::gen::inRange(0, most_delay) / 50.0;
      }
    }
    const double forward = log_ratio(pair);
    std::swap(pair.sides.base, pair.sides.head);
    RC_ASSERT(std::abs(forward + log_ratio(pair)) < 1e-12);
  }));
}

}  // namespace rlbench::stats

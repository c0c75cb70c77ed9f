#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <limits>

#include "lib/measure/budget.hpp"

namespace rlbench::measure {
namespace {

using Positions = std::vector<std::size_t>;

Need needing(std::size_t pairs, double seconds, double excess_loss = -0.05) {
  return {.pairs_done = 1,
          .pairs_left = pairs,
          .next_seconds = seconds,
          .later_seconds = seconds,
          .start_seconds = 1,
          .excess_loss = excess_loss};
}

}  // namespace

TEST_CASE("a turn goes to what looks slower, to the unseen, and to the quickest that fit") {
  const std::vector needs{needing(30, 1), needing(2, 1), Need{.pairs_left = 3}, needing(4, 2, 0.1),
                          needing(0, 1)};
  CHECK(next_turn(needs, 15) == Positions{3, 2, 1});
  CHECK(next_turn(needs, 100) == Positions{3, 2, 1, 0});
}

TEST_CASE("time that can decide nothing is still used, until no pair fits") {
  const std::vector needs{needing(30, 1), needing(30, 5)};
  CHECK(next_turn(needs, 3) == Positions{0});
  CHECK(next_turn(needs, 1.5).empty());
}

TEST_CASE("the others leave the time to decide the benchmark that looks slowest") {
  const std::vector needs{needing(2, 1, 0.01), needing(4, 1, 0.3)};
  CHECK(may_begin(needs, 0, 14));
  CHECK_FALSE(may_begin(needs, 0, 8));
  CHECK(may_begin(needs, 1, 1));
  CHECK_FALSE(may_begin(needs, 1, 0.5));
}

TEST_CASE("the time still needed counts the starts of passes once") {
  CHECK_FALSE(seconds_needed(std::vector{Need{.pairs_left = 3}}));
  CHECK(seconds_needed(std::vector{needing(2, 1), needing(4, 2), needing(0, 9)}) == 2 + 8 + 4);
}

TEST_CASE("without a budget, every undecided benchmark gets a pair in every turn") {
  CHECK(rc::check([](const std::vector<std::pair<std::uint8_t, std::int8_t>>& drawn) {
    constexpr double unlimited = std::numeric_limits<double>::infinity();
    std::vector<Need> needs;
    Positions undecided;
    for (const auto& [pairs, loss] : drawn) {
      undecided.insert(undecided.end(), pairs > 0 ? 1 : 0, needs.size());
      needs.push_back(needing(pairs, pairs % 7, loss / 100.0));
    }
    RC_ASSERT(std::ranges::is_permutation(next_turn(needs, unlimited), undecided));
    RC_ASSERT(std::ranges::all_of(undecided,
                                  [&](std::size_t i) { return may_begin(needs, i, unlimited); }));
  }));
}

}  // namespace rlbench::measure

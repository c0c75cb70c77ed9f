#include "lib/suite/google_round.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

namespace rlbench::suite::google {

using Catch::Approx;

TEST_CASE("a loop's time off its core is delay only as far as the process was held back") {
  // Ten calls took 8 s, of which their thread ran for 2.
  const results::Saved loop{.fullname = "a", .ops = 1.25, .cpu_seconds = 0.2};
  const Round held_back{.seconds = 16, .cpu_seconds = 8, .delay_seconds = 8};
  const Round asleep{.seconds = 16, .cpu_seconds = 8};
  CHECK(round_of(loop, 10, held_back, true).seconds == 8);
  CHECK(round_of(loop, 10, held_back, true).delay_seconds == Approx(6));
  CHECK(round_of(loop, 10, asleep, true).delay_seconds == 0);

  const Round with_worker{.seconds = 16, .cpu_seconds = 15, .delay_seconds = 1};
  CHECK(round_of(loop, 10, with_worker, false).delay_seconds == Approx(0.5));
}

TEST_CASE("nothing is taken off manual time") {
  const results::Saved loop{.fullname = "a/manual_time", .ops = 1, .cpu_seconds = 0.2};
  const auto round = round_of(loop, 10, {.seconds = 16, .delay_seconds = 8, .slept = false}, true);
  CHECK(round.seconds == 10);
  CHECK(round.cpu_seconds + round.delay_seconds == 0);
}

}  // namespace rlbench::suite::google

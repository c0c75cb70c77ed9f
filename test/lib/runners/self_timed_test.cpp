#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "lib/runners/self_timed.hpp"

namespace rlbench::runners {

using Catch::Approx;

TEST_CASE("a loop's time off its core is delay only as far as the process was held back") {
  // Ten calls took 8 s, of which their thread ran for 2.
  const LoopTiming loop{.seconds_per_call = 0.8, .cpu_seconds_per_call = 0.2};
  const model::Round held_back{.seconds = 16, .cpu_seconds = 8, .delay_seconds = 8};
  const model::Round asleep{.seconds = 16, .cpu_seconds = 8};
  CHECK(round_of(loop, 10, held_back, true).seconds == 8);
  CHECK(round_of(loop, 10, held_back, true).delay_seconds == Approx(6));
  CHECK(round_of(loop, 10, asleep, true).delay_seconds == 0);

  const model::Round with_worker{.seconds = 16, .cpu_seconds = 15, .delay_seconds = 1};
  CHECK(round_of(loop, 10, with_worker, false).delay_seconds == Approx(0.5));
}

TEST_CASE("only the delay during a loop is taken off it") {
  // The run is held back in its first second and for half of its third.
  const std::vector<RunSample> samples{{.seconds = 0},
                                       {.seconds = 1, .delay_seconds = 1},
                                       {.seconds = 2, .delay_seconds = 1, .result_bytes = 10},
                                       {.seconds = 3, .delay_seconds = 1.5, .result_bytes = 20}};
  CHECK(delayed_share({.result_bytes = 5, .seconds = 1}, samples) == 0);
  CHECK(delayed_share({.result_bytes = 15, .seconds = 1}, samples) == 0.5);
  // The program may end before its last result is seen.
  CHECK(delayed_share({.result_bytes = 25, .seconds = 2}, samples) == 0.25);
}

TEST_CASE("nothing is taken off manual time") {
  const LoopTiming loop{.seconds_per_call = 1, .cpu_seconds_per_call = 0.2, .own_clock = true};
  const auto round = round_of(loop, 10, {.seconds = 16, .delay_seconds = 8, .slept = false}, true);
  CHECK(round.seconds == 10);
  CHECK(round.cpu_seconds + round.delay_seconds == 0);
}

}  // namespace rlbench::runners

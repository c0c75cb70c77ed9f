#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "lib/stats/parallelism.hpp"

namespace rlbench::stats {
namespace {

model::Round round_with(double cores, double threads, double seconds = 1) {
  return {.seconds = seconds,
          .cpu_seconds = cores * seconds,
          .delay_seconds = (threads - cores) * seconds};
}

/// Forty such rounds of each side, and then `calm` rounds in which base has two cores.
bool hidden(const model::Round& base, const model::Round& head, std::size_t calm = 0,
            const model::Round& calm_head = round_with(2, 2)) {
  std::vector<model::PairSamples> pairs{{.sides = {.base = {.rounds = std::vector(40, base)},
                                                   .head = {.rounds = std::vector(40, head)}},
                                         .parallel = true,
                                         .threads_overlap = base.delay_seconds > base.seconds,
                                         .cores = 2}};
  pairs[0].sides.base.rounds.resize(40 + calm, round_with(2, 2));
  pairs[0].sides.head.rounds.resize(40 + calm, calm_head);
  return lost_parallelism(pairs, 5) != HiddenLoss::none;
}

}  // namespace

TEST_CASE("lost parallelism cannot hide where base's threads got their cores") {
  CHECK_FALSE(hidden(round_with(1.9, 2), round_with(0.5, 1)));
  CHECK_FALSE(hidden(round_with(1.4, 2), round_with(1.4, 2)));
}

TEST_CASE("without free cores, threads do not pass though as many seem ready on head") {
  CHECK(hidden(round_with(0.5, 2), round_with(0.5, 1)));
  CHECK(hidden(round_with(0.5, 2), round_with(0.5, 2)));
}

TEST_CASE("a runtime's idle helper threads are no parallelism that could be lost") {
  CHECK_FALSE(hidden(round_with(0.5, 1.45), round_with(0.5, 1.45)));
}

TEST_CASE("enough calm rounds on a busy machine tell whether head is as parallel") {
  const auto busy = round_with(0.5, 2, 4);
  CHECK_FALSE(hidden(busy, busy, 10));
  CHECK(hidden(busy, busy, 3));
  CHECK(hidden(busy, busy, 10, round_with(1, 1, 2)));
}

}  // namespace rlbench::stats

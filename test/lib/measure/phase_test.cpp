#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "lib/measure/phase.hpp"

namespace rlbench::measure {

TEST_CASE("a benchmark stays in passes until it is decided, or forks prove unfit") {
  CHECK(next_phase(Phase::in_passes, Outcome::undecided) == Phase::in_passes);
  CHECK(next_phase(Phase::in_passes, Outcome::unfit_for_forks) == Phase::fresh_pairs);
  CHECK(next_phase(Phase::fresh_pairs, Outcome::undecided) == Phase::fresh_pairs);
}

TEST_CASE("only two failures of base in a row end the measuring") {
  const auto once = next_phase(Phase::fresh_pairs, Outcome::only_base_failed);
  CHECK(once == Phase::second_chance);
  CHECK(next_phase(once, Outcome::only_base_failed) == Phase::over);
  CHECK(next_phase(next_phase(once, Outcome::undecided), Outcome::only_base_failed) == once);
}

TEST_CASE("a verdict or a stop ends every phase") {
  const auto phase = GENERATE(Phase::in_passes, Phase::fresh_pairs, Phase::second_chance);
  CHECK(next_phase(phase, GENERATE(Outcome::decided, Outcome::stopped)) == Phase::over);
}

}  // namespace rlbench::measure

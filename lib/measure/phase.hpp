#pragma once

// The life of a benchmark. In: its phase, and how its latest turn ended. Out: its next phase.

#include <cstdint>

namespace rlbench::measure {

enum class Phase : std::uint8_t {
  /// It gets a pair of forks in each pass.
  in_passes,
  /// Each of its pairs has fresh processes.
  fresh_pairs,
  /// As fresh_pairs, but base failed in the latest pair, and another failure will be final.
  second_chance,
  over,
};

enum class Outcome : std::uint8_t {
  /// A pair was measured, and more are needed.
  undecided,
  decided,
  /// Forks cannot serve it, or it stopped in one, which may be the fork's fault.
  unfit_for_forks,
  /// Base failed under a seed that head works with.
  only_base_failed,
  /// A side failed or skipped for good.
  stopped,
};

[[nodiscard]] constexpr Phase next_phase(Phase phase, Outcome outcome) {
  switch (outcome) {
    case Outcome::undecided:
      return phase == Phase::in_passes ? phase : Phase::fresh_pairs;
    case Outcome::unfit_for_forks:
      return Phase::fresh_pairs;
    case Outcome::only_base_failed:
      // Whatever head does would pass once base has stopped, so one failure does not stop it.
      return phase == Phase::second_chance ? Phase::over : Phase::second_chance;
    case Outcome::decided:
    case Outcome::stopped:
      break;
  }
  return Phase::over;
}

}  // namespace rlbench::measure

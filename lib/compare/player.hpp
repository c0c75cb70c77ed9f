#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "lib/compare/activity.hpp"
#include "lib/compare/samples.hpp"
#include "lib/compare/sliced_round.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::compare {

/// A benchmark at one revision.
struct Entrant {
  const suite::Suite* suite = nullptr;
  suite::Benchmark benchmark;
  bool may_slice = true;
  /// The same suite, with its interpreters told to name their functions for perf.
  const suite::Suite* suite_for_perf = nullptr;
};

/// One side failed or skipped, which ends the pair.
class Dropout : public std::runtime_error {
 public:
  Dropout(Side who, const suite::Failure& cause)
      : std::runtime_error(cause.what()), side(who), failure(cause) {}
  Dropout(Side who, const suite::Skipped& cause) : std::runtime_error(cause), side(who) {}

  Side side;
  /// Nothing for a skip.
  std::optional<suite::Failure> failure;
};

/// One side of one pair. Its processes are frozen except during its own methods, which throw
/// Dropout.
class Player {
 public:
  /// `launch` is the entrant's, if it has been launched.
  Player(Side side, const Entrant& entrant, suite::Conditions conditions,
         suite::Launch launch = nullptr);

  [[nodiscard]] Side side() const { return side_; }
  [[nodiscard]] const suite::Traits& traits() const { return traits_; }
  [[nodiscard]] const Activity& activity() const { return activity_; }

  void confine(std::span<const int> cores) { runner_->confine(cores); }

  /// Runs a whole round that is not recorded, watching what its threads do.
  suite::Round rehearse(std::int64_t iterations);

  /// Rounds from here on are recorded.
  void start_recording(std::int64_t iterations);

  /// Runs a whole round.
  void play();

  /// Runs a round, starting one if need be, for a while. Returns whether it ended.
  bool take_turn(double seconds);

  [[nodiscard]] SideSamples finish();

 private:
  template <typename Action>
  auto thawed(Action action);

  suite::Round whole_round(std::int64_t iterations, bool watched);
  std::optional<suite::Round> watch(process::Clock::time_point deadline);
  void record(const suite::Round& round);
  void note_memory();
  [[noreturn]] void time_out();

  Side side_;
  suite::Conditions conditions_;
  std::unique_ptr<suite::Runner> runner_;
  suite::Traits traits_;
  Activity activity_;
  SideSamples samples_;
  bool first_call_ = true;
  std::int64_t previous_peak_ = 0;
  std::optional<SlicedRound> sliced_;
};

}  // namespace rlbench::compare

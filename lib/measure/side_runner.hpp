#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include "lib/measure/machine.hpp"
#include "lib/measure/sliced_round.hpp"
#include "lib/measure/thread_states.hpp"

namespace rlbench::measure {

/// One side failed or skipped, which ends the pair.
class SideStopped : public std::runtime_error {
 public:
  SideStopped(Side which, model::FailureOrSkip cause)
      : std::runtime_error(cause.reason), side(which), why(std::move(cause)) {}

  Side side;
  model::FailureOrSkip why;
};

/// Runs `action`, and throws SideStopped if it finds that `side` failed or skipped.
template <typename Action>
auto on_side(Side side, Action action) {
  try {
    return action();
  } catch (const suite::Failure& failure) {
    throw SideStopped(side, failure.as_outcome());
  } catch (const suite::Skipped& skipped) {
    throw SideStopped(side, {.reason = skipped.what()});
  }
}

/// Runs one side of one pair, and gathers its samples. From the end of the set-up until `finish`,
/// the side's processes are frozen except during these methods, which throw SideStopped.
class SideRunner {
 public:
  /// Waits until the runner has set its benchmark up.
  SideRunner(Side side, std::shared_ptr<suite::Runner> runner, const suite::RunOptions& options,
             Machine& machine);

  [[nodiscard]] Side side() const { return side_; }
  [[nodiscard]] const suite::Traits& traits() const { return traits_; }
  [[nodiscard]] const ThreadStateSampler& threads() const { return threads_; }

  [[nodiscard]] const model::SideSamples& samples() const { return samples_; }

  /// How often it has written to a file or a pipe. Nothing unless it is one lasting thread.
  [[nodiscard]] std::optional<std::int64_t> writes_if_alone() const;

  void confine(std::span<const int> cores) { runner_->confine(cores); }

  /// Saves the cost of looking at threads and memory, where an earlier pair has done so.
  void stop_watching() { watching_ = false; }

  /// Runs a whole round that is not recorded, watching what its threads do.
  model::Round run_unrecorded(std::int64_t iterations);

  /// Sets the number of calls in each recorded round, which take about `round_seconds`.
  void start_recording(std::int64_t iterations, double round_seconds);

  /// Runs and records a whole round.
  void run_round();

  /// Runs a recorded round, starting one if need be, for a fine or a coarse slice. Returns whether
  /// it ended.
  bool run_slice(bool fine);

  [[nodiscard]] model::SideSamples finish();

  /// Ends the processes, after `finish`.
  void dismiss();

 private:
  template <typename Action>
  auto thawed(Action action);

  [[nodiscard]] std::vector<process::Task> tasks() const {
    return machine_->tasks_of(*runner_, traits_.fork);
  }
  model::Round whole_round(std::int64_t iterations, bool watched);
  std::optional<model::Round> watch(double deadline);
  void record(const model::Round& round);
  void note_memory();
  void note_transient_peak(std::span<const process::Task> tasks);

  Side side_;
  std::shared_ptr<suite::Runner> runner_;
  const suite::RunOptions* options_;
  Machine* machine_;
  suite::Traits traits_;
  ThreadStateSampler threads_;
  model::SideSamples samples_;
  bool first_call_ = true;
  bool watching_ = true;
  bool recording_ = false;
  std::size_t rounds_per_memory_sample_ = 1;
  /// The time into a sliced round at which its threads are next looked at.
  double sample_due_ = 0;
  std::int64_t previous_peak_ = 0;
  std::optional<SlicedRound> sliced_;
};

}  // namespace rlbench::measure

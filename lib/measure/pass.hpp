#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "lib/measure/pair_rounds.hpp"

namespace rlbench::measure {

/// What became of one benchmark in a pass.
struct PassOutcome {
  /// Nothing if it stopped, or if the pair showed its own method to be wrong.
  std::optional<model::PairSamples> pair;
  Sides<std::optional<model::FailureOrSkip>> stopped;
  /// It failed in its clean-up, which may have been that of fixtures that others asked for.
  bool failed_cleaning_up = false;
  /// It is the first call in a process, which a pass cannot give it.
  bool cold = false;
  /// It left a thread or a process at work, which would slow the benchmarks after it.
  bool left_work_running = false;
};

/// One fresh process of each side, which serves several benchmarks, one after the other.
class Pass {
 public:
  /// Starts the processes. The benchmarks all have the same sides, and the same suite on each.
  Pass(std::span<const suite::BuiltSides> benchmarks, suite::RunOptions options, Machine& machine);

  /// Measures one pair of the next benchmark.
  [[nodiscard]] PassOutcome measure_next(PairSetup& setup, const TurnSeconds& seconds);

  /// Whether the processes are fit to serve another benchmark, or to be dismissed.
  [[nodiscard]] bool usable() const { return usable_; }

  /// Lets the processes tear down what they have set up, and leave. Throws SideStopped.
  void dismiss();

 private:
  void await_start();
  [[nodiscard]] SideRunners set_up(bool at_once, PassOutcome& outcome);
  void run(SideRunners& runners, PairSetup& setup, TurnSeconds seconds, PassOutcome& outcome);
  [[nodiscard]] bool left_work_running(Side side, const std::set<pid_t>& earlier_threads);

  suite::RunOptions options_;
  Machine* machine_;
  std::vector<Side> sides_;
  Sides<std::shared_ptr<suite::Runner>> runners_;
  std::size_t left_;
  /// The private memory of each process before its first benchmark.
  std::optional<Sides<std::int64_t>> fresh_bytes_;
  bool usable_ = true;
  /// One of its benchmarks so far ran threads at once, so the set-ups of the others may too.
  bool has_thread_pool_ = false;
};

/// The order in which pass number `number`, from 1, serves the benchmarks, as positions among them.
/// Those that share a set-up stay together. It is the same in every run, and each second pass
/// reverses the one before, so that no benchmark always follows another.
[[nodiscard]] std::vector<std::size_t> order_of_pass(
    std::span<const model::Benchmark* const> benchmarks, std::uint64_t number);

}  // namespace rlbench::measure

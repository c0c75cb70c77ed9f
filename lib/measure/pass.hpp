#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/measure/pair_rounds.hpp"

namespace rlbench::measure {

/// What became of one benchmark in a pass. If it has neither a pair nor a stop, forks cannot serve
/// it.
struct PassResult {
  std::optional<model::PairSamples> pair;
  Sides<std::optional<model::FailureOrSkip>> stopped;
};

/// One fresh worker of each side, which loads the suite and then forks a child for each benchmark.
/// Its forks share its addresses and hash seed, so it can give a benchmark only one pair.
class Pass {
 public:
  /// Starts a worker for each side that has benchmarks, which all come from one suite.
  Pass(const Sides<std::vector<const suite::BuiltBenchmark*>>& benchmarks,
       suite::RunOptions options, Machine& machine);

  /// Measures the benchmark at that position. A pair that shows `setup` to be wrong is redone.
  [[nodiscard]] PassResult measure(std::size_t position, PairSetup& setup, const Effort& effort);

  /// Whether the workers are fit to serve another benchmark, or to be dismissed.
  [[nodiscard]] bool usable() const { return usable_; }

  /// Lets the workers tear down what they have set up, and leave. Returns whether that went well.
  [[nodiscard]] bool dismiss();

 private:
  [[nodiscard]] SideRunners set_up(std::size_t position, bool at_once, PassResult& result);

  suite::RunOptions options_;
  Machine* machine_;
  std::vector<Side> sides_;
  Sides<std::shared_ptr<suite::Runner>> runners_;
  bool usable_ = true;
  /// The latest benchmark ran threads at once, so the set-up of its neighbour may too.
  bool follows_threads_ = false;
};

}  // namespace rlbench::measure

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/observe/observation.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::observe {

/// A side that does not take part has nothing.
using ObservedPair = Sides<std::optional<Observation>>;

class ObservedSide;

/// One traced worker of each side, which serve their benchmarks at the same time. Nothing is timed
/// here that counts as evidence.
class ObservedPass {
 public:
  /// Starts a worker for each side that has benchmarks. These are several only if the options ask
  /// for forks.
  ObservedPass(const Sides<std::vector<const suite::BuiltBenchmark*>>& benchmarks,
               const suite::RunOptions& options);
  ObservedPass(const ObservedPass&) = delete;
  ObservedPass& operator=(const ObservedPass&) = delete;
  ObservedPass(ObservedPass&&) = delete;
  ObservedPass& operator=(ObservedPass&&) = delete;
  ~ObservedPass();

  /// Sets up the benchmark at that position, calls it for a moment, and times a few more calls.
  [[nodiscard]] ObservedPair observe(std::size_t position);

  /// Whether the workers can serve another benchmark.
  [[nodiscard]] bool usable() const;

  /// Lets the workers tear down what they have set up. Returns whether that went well.
  [[nodiscard]] bool dismiss();

 private:
  void run_rounds();
  [[nodiscard]] bool wants_another_round() const;
  /// Returns how long a call takes on the slower side.
  double run_observed_calls();

  std::vector<std::unique_ptr<ObservedSide>> sides_;
};

}  // namespace rlbench::observe

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/files/files.hpp"
#include "lib/observe/observation.hpp"
#include "lib/process/tasks.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::observe {

/// One side's traced processes. Once its benchmark has failed or skipped, each step does nothing.
class ObservedSide {
 public:
  ObservedSide(Side side, std::span<const suite::BuiltBenchmark* const> benchmarks,
               suite::RunOptions options);

  [[nodiscard]] Side side() const { return side_; }
  [[nodiscard]] const suite::Traits& traits() const { return traits_; }
  [[nodiscard]] const model::SideSamples& samples() const { return observation_.samples; }
  [[nodiscard]] bool stopped() const { return observation_.stopped.has_value(); }
  [[nodiscard]] bool usable() const { return usable_; }

  void begin_set_up(std::size_t position);
  void await_set_up();

  /// Starts a round that is observed, or else one that is timed.
  void begin_round(std::int64_t iterations, bool is_timed);
  /// Returns the seconds that the round took.
  double await_round();

  /// Whether its timed rounds have used no more than one core.
  [[nodiscard]] bool runs_one_thread() const;
  void confine(int core) { runner_->confine({&core, 1}); }

  void begin_finish();
  [[nodiscard]] Observation finish();
  [[nodiscard]] bool dismiss();

 private:
  template <typename Step>
  void attempt(Step step);
  [[nodiscard]] std::vector<process::Task> tasks() const;
  [[nodiscard]] std::optional<CodeTrace> take_code_trace() const;
  [[nodiscard]] std::vector<process::Access> take_accesses();

  Side side_;
  suite::RunOptions options_;
  files::TemporaryDirectory folder_;
  process::AccessLog log_;
  std::unique_ptr<suite::Runner> runner_;
  std::shared_ptr<const Activity> start_;
  /// What the worker has done between its start and its latest fork, such as shared set-ups.
  std::set<process::Access> inherited_;
  suite::Traits traits_;
  Observation observation_;
  bool is_first_round_ = true;
  bool is_timed_round_ = false;
  bool usable_ = true;
};

}  // namespace rlbench::observe

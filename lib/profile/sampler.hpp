#pragma once

#include <string>
#include <vector>

#include "lib/profile/perf_run.hpp"
#include "lib/profile/trace.hpp"

namespace rlbench::profile {

/// What perf can sample on this machine.
struct PerfEvent {
  /// The processor's counter, rather than the software clock.
  bool cycles = false;
  /// Recent kernels refuse to sample for a user who asks for their stacks and may not have them.
  bool kernel_stacks = true;
  /// What perf calls it once opened: one name for each kind of core.
  std::vector<std::string> counters;

  [[nodiscard]] std::string name() const { return cycles ? "cycles" : "cpu-clock"; }
  /// Whether this user may sample the kernel too.
  [[nodiscard]] bool sees_kernel() const;
};

/// Tries perf out. Throws an Error when it is missing, is refused or does not work.
[[nodiscard]] PerfEvent choose_event();

/// A `perf record` that follows this process and all that it starts from now on. That takes in a
/// process from its first instruction, whatever kind of suite starts it. Methods throw Error.
class Sampler {
 public:
  /// Starts perf, switched off. The period is in CPU time; for cycles it is only roughly kept.
  Sampler(PerfEvent event, double period_seconds);

  void switch_to(bool on);

  [[nodiscard]] Trace finish();

 private:
  void tell(const std::string& order);

  PerfEvent event_;
  process::Pipe orders_ = process::make_pipe();
  process::Pipe replies_ = process::make_pipe();
  PerfRun record_;
  bool on_ = true;
};

}  // namespace rlbench::profile

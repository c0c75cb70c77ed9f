#pragma once

#include <map>

#include "lib/measure/machine.hpp"

namespace rlbench::measure {

/// Times a round that runs in slices. The round's own clock is of no use: it ran on while frozen.
class SlicedRound {
 public:
  /// Starts counting from the CPU time that the side's threads have had so far.
  SlicedRound(const Machine& machine, std::span<const process::Task> tasks);

  void add_slice(double seconds) { seconds_ += seconds; }
  [[nodiscard]] double seconds() const { return seconds_; }

  /// Notes the CPU time of every thread, since a side does not know that of its living children.
  void note_threads(const Machine& machine, std::span<const process::Task> tasks);

  /// The round that the side reported, with the times that were seen from outside. CPU time is
  /// all there is to a `self_contained` round, which is one thread that never sleeps.
  [[nodiscard]] model::Round corrected(model::Round round, bool self_contained) const;

 private:
  double seconds_ = 0;
  double cpu_seconds_ = 0;
  std::map<pid_t, double> cpu_seconds_by_thread_;
};

}  // namespace rlbench::measure

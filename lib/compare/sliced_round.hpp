#pragma once

#include <sys/types.h>

#include <map>

#include "lib/process/tree.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::compare {

/// The accounts of a round that runs in turns. Its own clock is of no use: it ran on while frozen.
class SlicedRound {
 public:
  /// `tree` is the side's processes before the round, if it has any.
  explicit SlicedRound(const process::Tree* tree);

  void charge(double seconds) { seconds_ += seconds; }
  [[nodiscard]] double seconds() const { return seconds_; }

  /// Notes the CPU time of every thread, since a side does not know that of its living children.
  void look_at(const process::Tree* tree);

  /// The round as the side reported it, corrected.
  [[nodiscard]] suite::Round settle(suite::Round round) const;

 private:
  [[nodiscard]] double cpu_seconds() const;

  double seconds_ = 0;
  std::map<pid_t, double> running_seconds_;
  double cpu_seconds_before_ = 0;
};

}  // namespace rlbench::compare

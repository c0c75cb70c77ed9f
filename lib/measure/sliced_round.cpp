#include "lib/measure/sliced_round.hpp"

#include <algorithm>

namespace rlbench::measure {

SlicedRound::SlicedRound(const Machine& machine, std::span<const process::Task> tasks) {
  for (const auto& task : tasks) {
    cpu_seconds_by_thread_[task.thread] = machine.cpu_seconds_of(task);
  }
}

void SlicedRound::note_threads(const Machine& machine, std::span<const process::Task> tasks) {
  for (const auto& task : tasks) {
    auto& seen = cpu_seconds_by_thread_[task.thread];
    const double more = std::max(0.0, machine.cpu_seconds_of(task) - seen);
    seen += more;
    cpu_seconds_ += more;
  }
}

model::Round SlicedRound::corrected(model::Round round, bool self_contained) const {
  round.seconds = seconds_;
  round.cpu_seconds = std::max(round.cpu_seconds, cpu_seconds_);
  // Each freeze counts as a sleep, and a real one gets the pair redone. What remains to ask is
  // whether CPU time tells the whole story: processes that lived within one slice are not in it.
  constexpr double nearly_all = 0.9;
  round.slept = !self_contained && round.cpu_seconds + round.delay_seconds < nearly_all * seconds_;
  return round;
}

}  // namespace rlbench::measure

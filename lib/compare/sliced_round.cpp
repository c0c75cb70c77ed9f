#include "lib/compare/sliced_round.hpp"

#include <algorithm>

#include "lib/process/tasks.hpp"

namespace rlbench::compare {

SlicedRound::SlicedRound(const process::Tree* tree) {
  look_at(tree);
  cpu_seconds_before_ = cpu_seconds();
}

void SlicedRound::look_at(const process::Tree* tree) {
  if (tree == nullptr) {
    return;
  }
  for (const auto& task : process::tasks_under(tree->id())) {
    auto& seen = running_seconds_[task.thread];
    seen = std::max(seen, process::times_of(task.process, task.thread).running_seconds);
  }
}

suite::Round SlicedRound::settle(suite::Round round) const {
  round.seconds = seconds_;
  round.cpu_seconds = std::max(round.cpu_seconds, cpu_seconds() - cpu_seconds_before_);
  // Each freeze counts as a sleep, and a real one gets the pair redone. What remains to ask is
  // whether CPU time tells the whole story: processes that lived within one turn are not in it.
  constexpr double nearly_all = 0.9;
  round.slept = round.cpu_seconds + round.delay_seconds < nearly_all * seconds_;
  return round;
}

double SlicedRound::cpu_seconds() const {
  double total = 0;
  for (const auto& [thread, seconds] : running_seconds_) {
    total += seconds;
  }
  return total;
}

}  // namespace rlbench::compare

#include "lib/measure/thread_states.hpp"

#include <algorithm>

namespace rlbench::measure {
namespace {

// A sample is not atomic, and can catch work as it passes from one thread to another.
constexpr std::int64_t stray_samples = 2;

}  // namespace

void ThreadStateSampler::add(std::span<const process::Task> tasks, bool sliced) {
  using process::Task;
  escaped_ = escaped_ || std::ranges::any_of(tasks, [&](const Task& task) {
               return task.group != tasks.front().process && task.state != 'Z';
             });
  const auto ready = std::ranges::count(tasks, 'R', &Task::state);
  if (ready > 1 && !sliced) {
    ++several_ready_;
  } else if (ready > 0) {
    ++one_ready_;
  } else if (std::ranges::any_of(tasks, [](const Task& task) { return task.state != 'Z'; })) {
    ++none_ready_;
  }
}

bool ThreadStateSampler::waits() const {
  // Slicing hides up to half of a wait, so waits that go unnoticed stay under 1% of a round.
  return none_ready_ > stray_samples && none_ready_ * 200 > one_ready_ + several_ready_;
}

bool ThreadStateSampler::parallel() const {
  return several_ready_ > stray_samples && several_ready_ * 20 > one_ready_;
}

}  // namespace rlbench::measure

#include "lib/measure/thread_states.hpp"

#include <algorithm>

namespace rlbench::measure {
namespace {

// A sample is not atomic, and can catch work as it passes from one thread to another.
constexpr std::int64_t stray_samples = 2;
// A thaw wakes even idle threads, which use less than this before they sleep again. On a busy
// machine they are ready to run for far longer, as is a shell that has just started its child.
constexpr double idle_seconds = 60e-6;
constexpr double parallel_share = 0.05;

}  // namespace

void ThreadStateSampler::add(std::span<const process::Task> tasks, bool sliced) {
  using process::Task;
  escaped_ = escaped_ || std::ranges::any_of(tasks, [&](const Task& task) {
               return task.group != tasks.front().group && task.state != 'Z';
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

void ThreadStateSampler::add_work(
    std::span<const process::Task> tasks,
    const std::function<double(const process::Task&)>& cpu_seconds_of) {
  const auto ready = std::ranges::count(tasks, 'R', &process::Task::state);
  for (const auto& task : tasks) {
    if (task.state != 'R' && !threads_.contains(task.thread)) {
      continue;
    }
    const double now = cpu_seconds_of(task);
    auto& thread = threads_.try_emplace(task.thread, Thread{.cpu_seconds = now}).first->second;
    const double more = std::max(0.0, now - thread.cpu_seconds);
    work_seconds_ += more;
    thread.cpu_seconds += more;
    thread.seconds_in_company += thread.had_company ? more : 0;
    thread.had_company = task.state == 'R' && ready > 1;
  }
}

void ThreadStateSampler::end_round() {
  double most = 0;
  for (const auto& [id, thread] : threads_) {
    const double seconds = std::max(0.0, thread.seconds_in_company - idle_seconds);
    parallel_seconds_ += seconds;
    most = std::max(most, seconds);
  }
  parallel_seconds_ -= most;
  threads_.clear();
}

bool ThreadStateSampler::waits() const {
  // Slicing hides up to half of a wait, so waits that go unnoticed stay under 1% of a round.
  return none_ready_ > stray_samples && none_ready_ * 200 > one_ready_ + several_ready_;
}

bool ThreadStateSampler::parallel() const {
  return several_ready_ > stray_samples && several_ready_ * 20 > one_ready_ &&
         parallel_seconds_ >= parallel_share * work_seconds_;
}

}  // namespace rlbench::measure

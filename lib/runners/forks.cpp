#include "lib/runners/forks.hpp"

#include <algorithm>
#include <csignal>
#include <ranges>

#include "lib/process/tasks.hpp"

namespace rlbench::runners {

using process::Task;

ForkingWorker::ForkingWorker(pid_t root)
    : root_(root),
      lasting_(std::from_range,
               process::tasks_under(root) | std::views::transform(&Task::process)) {}

suite::Fork ForkingWorker::take_over(suite::Fork child) {
  const auto tasks = process::tasks_under(root_);
  const auto find = [&](pid_t id) { return std::ranges::find(tasks, id, &Task::thread); };
  if (find(child.process) == tasks.end()) {
    return {};
  }
  child.group = find(child.process)->group;
  tie_ = child.group == child.process ? process::tie_group(child.group) : process::Pipe();
  auto needed = lasting_;
  // A fresh process would count the files that the parents have mapped as its own.
  std::int64_t mapped_bytes = 0;
  for (auto fork = find(child.process); fork->forked && find(fork->parent) != tasks.end();) {
    fork = find(fork->parent);
    needed.insert(fork->process);
    mapped_bytes = std::max(mapped_bytes, process::memory_of({&*fork, 1}).mapped_bytes);
  }
  // A process is listed after its parent.
  std::set<pid_t> family{child.process};
  for (const auto& task : tasks) {
    if (family.contains(task.process) || family.contains(task.parent)) {
      family.insert(task.process);
    } else if (!needed.contains(task.process)) {
      ::kill(task.process, SIGKILL);
    }
  }
  child.peak_correction_bytes += mapped_bytes;
  return child;
}

}  // namespace rlbench::runners

#include "lib/process/tasks.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <optional>
#include <sstream>
#include <string>
#include <system_error>

#include "lib/files/files.hpp"

namespace rlbench::process {
namespace {

namespace fs = std::filesystem;

/// The numeric names in a /proc folder, which may vanish at any moment.
std::vector<pid_t> ids_in(const fs::path& folder) {
  std::vector<pid_t> ids;
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone); !gone && entry != fs::directory_iterator();
       entry.increment(gone)) {
    const auto name = entry->path().filename().string();
    pid_t id = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), id).ec == std::errc()) {
      ids.push_back(id);
    }
  }
  return ids;
}

std::vector<pid_t> threads_of(pid_t process) {
  return ids_in(fmt::format("/proc/{}/task", process));
}

std::string read_task_file(pid_t process, pid_t thread, const char* name) {
  return files::try_read(fmt::format("/proc/{}/task/{}/{}", process, thread, name)).value_or("");
}

struct Status {
  char state = '?';
  pid_t parent = 0;
  pid_t group = 0;
};

std::optional<Status> status_of(pid_t process, pid_t thread) {
  const auto text = read_task_file(process, thread, "stat");
  // The fields follow the program's name, which may itself hold spaces and parentheses.
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  Status status;
  if (fields >> status.state >> status.parent >> status.group) {
    return status;
  }
  return std::nullopt;
}

std::vector<pid_t> children_of_threads(pid_t process, std::span<const pid_t> threads) {
  static const bool kernel_lists_children = ::access("/proc/thread-self/children", R_OK) == 0;
  std::vector<pid_t> children;
  if (!kernel_lists_children) {
    for (const pid_t other : ids_in("/proc")) {
      if (status_of(other, other).value_or(Status{}).parent == process) {
        children.push_back(other);
      }
    }
    return children;
  }
  for (const pid_t thread : threads) {
    std::istringstream list(read_task_file(process, thread, "children"));
    for (pid_t child = 0; list >> child;) {
      children.push_back(child);
    }
  }
  return children;
}

std::int64_t bytes_after(const std::string& status, const std::string& label) {
  const auto position = status.find(label);
  std::int64_t kibibytes = 0;
  if (position != std::string::npos) {
    std::istringstream(status.substr(position + label.size(), 32)) >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace

std::vector<pid_t> children_of(pid_t process) {
  return children_of_threads(process, threads_of(process));
}

std::vector<Task> tasks_under(pid_t root) {
  std::vector<Task> tasks;
  std::vector<pid_t> pending{root};
  while (!pending.empty()) {
    const pid_t process = pending.back();
    pending.pop_back();
    const auto threads = threads_of(process);
    for (const pid_t thread : threads) {
      if (const auto status = status_of(process, thread)) {
        tasks.push_back(
            {.process = process, .thread = thread, .group = status->group, .state = status->state});
      }
    }
    pending.append_range(children_of_threads(process, threads));
  }
  return tasks;
}

Times times_of(pid_t process, pid_t thread) {
  double running_ns = 0;
  double delayed_ns = 0;
  std::istringstream(read_task_file(process, thread, "schedstat")) >> running_ns >> delayed_ns;
  return {.running_seconds = running_ns * 1e-9, .delay_seconds = delayed_ns * 1e-9};
}

Memory memory_of(std::span<const Task> tasks) {
  Memory memory;
  for (const auto& task : tasks) {
    if (task.thread == task.process) {
      const auto status = read_task_file(task.process, task.thread, "status");
      memory.private_bytes +=
          bytes_after(status, "\nRssAnon:") + bytes_after(status, "\nRssShmem:");
      memory.peak_bytes += bytes_after(status, "\nVmHWM:");
    }
  }
  return memory;
}

std::vector<int> allowed_cores() {
  cpu_set_t set{};
  ::sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) {
      cores.push_back(static_cast<int>(core));
    }
  }
  return cores;
}

void confine(pid_t thread, std::span<const int> cores) noexcept {
  cpu_set_t set{};
  for (const int core : cores) {
    CPU_SET(static_cast<std::size_t>(core), &set);
  }
  ::sched_setaffinity(thread, sizeof set, &set);
}

}  // namespace rlbench::process

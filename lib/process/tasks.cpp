#include "lib/process/tasks.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <system_error>

#include "lib/files/files.hpp"
#include "lib/process/command.hpp"
#include "lib/text/text.hpp"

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

std::optional<Task> status_of(pid_t process, pid_t thread) {
  constexpr unsigned forked_without_exec = 0x40;  // The kernel's PF_FORKNOEXEC.
  const auto text = read_task_file(process, thread, "stat");
  // The fields follow the program's name, which may itself hold spaces and parentheses.
  const auto name_start = text.find('(') + 1;
  const auto name_end = text.rfind(')');
  std::istringstream fields(text.substr(name_end + 1));
  Task task{
      .process = process, .thread = thread, .name = text.substr(name_start, name_end - name_start)};
  long unused = 0;
  unsigned flags = 0;
  if (fields >> task.state >> task.parent >> task.group >> unused >> unused >> unused >> flags) {
    task.forked = (flags & forked_without_exec) != 0;
    return task;
  }
  return std::nullopt;
}

std::vector<pid_t> children_of_threads(pid_t process, std::span<const pid_t> threads) {
  static const bool kernel_lists_children = ::access("/proc/thread-self/children", R_OK) == 0;
  std::vector<pid_t> children;
  if (!kernel_lists_children) {
    for (const pid_t other : ids_in("/proc")) {
      if (status_of(other, other).value_or(Task{}).parent == process) {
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
      if (auto task = status_of(process, thread)) {
        tasks.push_back(*std::move(task));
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

std::optional<std::int64_t> writes_of(pid_t process) {
  std::istringstream lines(read_task_file(process, process, "io"));
  std::string label;
  for (std::int64_t count = 0; lines >> label >> count;) {
    if (label == "syscw:") {
      return count;
    }
  }
  return std::nullopt;
}

Memory memory_of(std::span<const Task> tasks) {
  Memory memory;
  for (const auto& task : tasks) {
    const bool is_root = task.process == tasks.front().process;
    const bool is_copy = task.forked && !is_root;
    // Until the child of a vfork starts its program, its pages are those of its waiting parent.
    const auto waits_for_it = [&](const Task& other) {
      return other.process == task.parent && other.state == 'D';
    };
    if (task.thread != task.process || (is_root && task.name == shell_program) ||
        (is_copy && std::ranges::any_of(tasks, waits_for_it))) {
      continue;
    }
    const auto status = read_task_file(task.process, task.thread, "status");
    memory.private_bytes += bytes_after(status, "\nRssAnon:") + bytes_after(status, "\nRssShmem:");
    memory.mapped_bytes += bytes_after(status, "\nRssFile:") + bytes_after(status, "\nRssShmem:");
    memory.peak_bytes +=
        is_copy ? bytes_after(read_task_file(task.process, task.thread, "smaps_rollup"),
                              "\nPrivate_Dirty:")
                : bytes_after(status, "\nVmHWM:");
  }
  return memory;
}

void reset_peak(pid_t process) { std::ofstream(fmt::format("/proc/{}/clear_refs", process)) << 5; }

std::vector<int> allowed_cores(pid_t thread) {
  cpu_set_t set{};
  ::sched_getaffinity(thread, sizeof set, &set);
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

#include "lib/harness/threads.hpp"

#include <fstream>
#include <string>
#include <system_error>

namespace rlbench::harness {

std::vector<Thread> threads_under(pid_t root) {
  namespace fs = std::filesystem;
  std::vector<Thread> threads;
  for (std::vector pending{root}; !pending.empty();) {
    const pid_t process = pending.back();
    pending.pop_back();
    std::error_code gone;
    for (fs::directory_iterator task("/proc/" + std::to_string(process) + "/task", gone);
         !gone && task != fs::directory_iterator(); task.increment(gone)) {
      threads.push_back({.folder = task->path(), .in_child = process != root});
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;) {
        pending.push_back(child);
      }
    }
  }
  return threads;
}

}  // namespace rlbench::harness

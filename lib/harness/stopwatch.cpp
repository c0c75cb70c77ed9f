#include "lib/harness/stopwatch.hpp"

#include <sys/resource.h>

#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <system_error>

namespace rlbench::harness {
namespace {

/// Each thread's run-queue delay so far, in nanoseconds. Empty where the kernel keeps none.
std::map<std::string, double> delays() {
  namespace fs = std::filesystem;
  std::map<std::string, double> result;
  std::error_code gone;
  for (fs::directory_iterator task("/proc/self/task", gone);
       !gone && task != fs::directory_iterator(); task.increment(gone)) {
    double running = 0;
    std::ifstream(task->path() / "schedstat") >> running >> result[task->path().filename()];
  }
  return result;
}

struct Usage {
  double cpu_seconds = 0;
  long sleeps = 0;
};

Usage usage() {
  rusage own{};
  rusage children{};
  timespec cpu{};
  ::getrusage(RUSAGE_SELF, &own);
  ::getrusage(RUSAGE_CHILDREN, &children);
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  const auto seconds = cpu.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec;
  const auto nanoseconds =
      cpu.tv_nsec + (1000 * (children.ru_utime.tv_usec + children.ru_stime.tv_usec));
  return {.cpu_seconds = static_cast<double>(seconds) + (static_cast<double>(nanoseconds) * 1e-9),
          .sleeps = own.ru_nvcsw};
}

}  // namespace

Timing time(const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  // The slow reading is the outermost, so that it counts toward neither wall nor CPU time.
  auto delays_before = delays();
  const auto before = usage();
  const auto start = Clock::now();
  work();
  const auto stop = Clock::now();
  const auto after = usage();
  double delay = 0;
  for (const auto& [thread, total] : delays()) {
    delay += std::max(0.0, total - delays_before[thread]);
  }
  return {.seconds = std::chrono::duration<double>(stop - start).count(),
          .cpu_seconds = after.cpu_seconds - before.cpu_seconds,
          .delay_seconds = delay * 1e-9,
          .slept = after.sleeps != before.sleeps};
}

}  // namespace rlbench::harness

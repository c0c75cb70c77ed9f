#include "lib/harness/stopwatch.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <map>
#include <string>

#include "lib/harness/threads.hpp"

namespace rlbench::harness {
namespace {

// A thaw wakes even idle threads, which go straight back to sleep. Their delay holds up nothing.
constexpr double idle_nanoseconds = 40e3;

/// A thread's times so far, in nanoseconds; 0 where the kernel keeps none.
struct Times {
  double running = 0;
  double delay = 0;
  bool in_child = false;
};

std::map<std::string, Times> thread_times() {
  std::map<std::string, Times> result;
  for (const auto& thread : threads_under(::getpid())) {
    auto& times = result[thread.folder.filename()];
    times.in_child = thread.in_child;
    std::ifstream(thread.folder / "schedstat") >> times.running >> times.delay;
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
  const auto first = usage();
  const auto outer_start = Clock::now();
  // The slow readings count toward neither wall nor CPU time.
  auto times_before = thread_times();
  const auto before = usage();
  const auto start = Clock::now();
  work();
  const auto stop = Clock::now();
  const auto after = usage();
  double delay = 0;
  double in_children = 0;
  for (const auto& [thread, now] : thread_times()) {
    const auto& then = times_before[thread];
    if (now.running - then.running > idle_nanoseconds) {
      delay += std::max(0.0, now.delay - then.delay);
      in_children += now.in_child ? now.running - then.running : 0;
    }
  }
  const std::chrono::duration<double> outside = (start - outer_start) + (Clock::now() - stop);
  const auto last = usage();
  double delay_outside = 0;
  // The readings can wait for a core too. Taken off the work, that delay would hide a sleep.
  // If a reading slept, or was frozen, its time off the core is not all delay.
  if (first.sleeps == before.sleeps && after.sleeps == last.sleeps) {
    delay_outside = std::max(0.0, outside.count() - (before.cpu_seconds - first.cpu_seconds) -
                                      (last.cpu_seconds - after.cpu_seconds));
  }
  return {.seconds = std::chrono::duration<double>(stop - start).count(),
          .cpu_seconds = after.cpu_seconds - before.cpu_seconds + (in_children * 1e-9),
          .delay_seconds = std::max(0.0, (delay * 1e-9) - delay_outside),
          .slept = after.sleeps != before.sleeps};
}

}  // namespace rlbench::harness

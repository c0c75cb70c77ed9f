#include "lib/harness/forks.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <random>
#include <system_error>

#include "lib/harness/threads.hpp"

namespace rlbench::harness {
namespace {

// A child that has done its work leaves with this status. A benchmark may itself exit with 0.
constexpr int done_status = 113;
// As a shell does, a parent reports its child's death by signal N as this plus N.
constexpr int signal_status = 128;

void flush_output() {
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
}

/// Returns the exit status of the child.
int wait_for(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? signal_status + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

bool can_fork() {
  if (threads_under(::getpid()).size() > 1) {
    // A library such as OpenBLAS ends its threads before a fork, and starts them again on demand.
    const pid_t trial = ::fork();
    if (trial == 0) {
      ::_exit(0);
    }
    if (trial > 0) {
      wait_for(trial);
    }
  }
  return threads_under(::getpid()).size() == 1;
}

void run_in_fork(const std::function<void()>& work) {
  flush_output();
  const pid_t child = ::fork();
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot fork");
  }
  if (child > 0) {
    if (const int status = wait_for(child); status != done_status) {
      ::_exit(status);
    }
    return;
  }
  // Its daemons then stay under it, where they are measured.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Handlers run in reverse order. The child thus destroys the static objects that it has made, and
  // leaves before it reaches those of its parent.
  static int status = 1;
  static_cast<void>(std::atexit([] {
    flush_output();
    ::_exit(status);
  }));
  work();
  status = done_status;
  std::exit(status);  // NOLINT(concurrency-mt-unsafe): as a return from main would
}

void take_own_group() {
  if (std::ranges::none_of(threads_under(::getpid()), &Thread::in_child)) {
    ::setpgid(0, 0);
  }
}

void shift_addresses(std::uint64_t seed) {
  constexpr std::size_t most_mapped_bytes = std::size_t{1} << 28U;
  // glibc would give a larger block a mapping of its own.
  constexpr std::size_t most_heap_bytes = 120'000;
  std::mt19937_64 random(seed);
  // Both are kept for life, and never touched.
  [[maybe_unused]] static const void* volatile const mapped =
      ::mmap(nullptr, 1 + (random() % most_mapped_bytes), PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  [[maybe_unused]] static const void* volatile const allocated =
      std::malloc(1 + (random() % most_heap_bytes));  // NOLINT(*-no-malloc,*-owning-memory)
}

}  // namespace rlbench::harness

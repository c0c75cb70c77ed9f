#include "workloads/threads/signal.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <climits>

namespace rlbench::threads {
namespace {

constexpr std::uint32_t sleeper = 1U << 31U;

// Several physics steps, and about what it costs to sleep and be woken on a virtual machine.
constexpr std::chrono::microseconds spin_time{50};
constexpr int spins_per_clock_reading = 32;

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elifdef __aarch64__
  asm volatile("yield");
#endif
}

/// Returns the word, changed or not.
std::uint32_t spin_while(const std::atomic<std::uint32_t>& word, std::uint32_t value) {
  const auto end = std::chrono::steady_clock::now() + spin_time;
  for (int spins = 1;; ++spins) {
    const std::uint32_t seen = word.load();
    if ((seen & ~sleeper) != value ||
        (spins % spins_per_clock_reading == 0 && std::chrono::steady_clock::now() >= end)) {
      return seen;
    }
    relax();
  }
}

}  // namespace

void Signal::set(std::uint32_t value) { wake_sleepers(word_.exchange(value)); }

bool Signal::replace(std::uint32_t from, std::uint32_t to) {
  std::uint32_t seen = word_.load();
  while ((seen & ~sleeper) == from) {
    if (word_.compare_exchange_weak(seen, to)) {
      wake_sleepers(seen);
      return true;
    }
  }
  return false;
}

std::uint32_t Signal::wait_while(std::uint32_t value) {
  std::uint32_t seen = word_.load();
  while ((seen & ~sleeper) == value) {
    seen = spin_while(word_, value);
    if ((seen & ~sleeper) == value && word_.compare_exchange_strong(seen, value | sleeper)) {
      syscall(SYS_futex, &word_, FUTEX_WAIT_PRIVATE, value | sleeper, nullptr, nullptr, 0);
    }
  }
  return seen & ~sleeper;
}

void Signal::wake_sleepers(std::uint32_t replaced_word) {
  if ((replaced_word & sleeper) != 0) {
    syscall(SYS_futex, &word_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
  }
}

}  // namespace rlbench::threads

#include "lib/process/interrupt.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::process {
namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): shared with the handlers
volatile std::sig_atomic_t interrupted = 0;
volatile std::sig_atomic_t resumed = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): any wait has to find it
thread_local WhileWaiting* while_waiting = nullptr;

extern "C" void note_interrupt(int /*signal*/) { interrupted = 1; }
extern "C" void note_resumption(int /*signal*/) { resumed = 1; }

// A signal that lands just before ppoll() starts is noticed at most this much later.
constexpr std::chrono::milliseconds longest_nap{200};

}  // namespace

Clock::time_point time_at(double seconds) {
  // A century: beyond any run, and within the clock's range.
  constexpr double forever = 3e9;
  return Clock::time_point(
      std::chrono::duration_cast<Clock::duration>(Seconds(std::min(seconds, forever))));
}

Clock::time_point after(double seconds) {
  return Clock::now() + time_at(seconds).time_since_epoch();
}

double seconds_since(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = note_interrupt;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGQUIT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) {  // Respect nohup.
    ::sigaction(SIGHUP, &action, nullptr);
  }
  action.sa_handler = note_resumption;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGCONT, &action, nullptr);
  action.sa_handler = SIG_IGN;
  ::sigaction(SIGPIPE, &action, nullptr);
  ::sigaction(SIGXFSZ, &action, nullptr);
}

bool was_resumed() {
  const bool result = resumed != 0;
  resumed = 0;
  return result;
}

WhileWaiting::WhileWaiting(std::function<void()> function)
    : function_(std::move(function)), due_(after(1)), outer_(std::exchange(while_waiting, this)) {}

WhileWaiting::~WhileWaiting() { while_waiting = outer_; }

void WhileWaiting::call_if_due() {
  if (Clock::now() >= due_) {
    due_ = after(1);
    function_();
  }
}

bool wait_for(std::span<pollfd> descriptors, Clock::time_point deadline) {
  while (interrupted == 0) {
    if (while_waiting != nullptr) {
      while_waiting->call_if_due();
    }
    const auto left =
        std::clamp<std::chrono::nanoseconds>(deadline - Clock::now(), {}, longest_nap);
    const timespec timeout{.tv_sec = 0, .tv_nsec = left.count()};
    const int ready = ::ppoll(descriptors.data(), descriptors.size(), &timeout, nullptr);
    if (ready > 0) {
      return true;
    }
    if (ready < 0 && errno != EINTR) {
      throw os_error("wait for a process");
    }
    if (ready == 0 && Clock::now() >= deadline) {
      return false;
    }
  }
  throw Interrupted();
}

}  // namespace rlbench::process

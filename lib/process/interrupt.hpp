#pragma once

#include <poll.h>

#include <chrono>
#include <exception>
#include <functional>
#include <span>

namespace rlbench::process {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The time `seconds` from the clock's start.
[[nodiscard]] Clock::time_point time_at(double seconds);

/// The time `seconds` from now.
[[nodiscard]] Clock::time_point after(double seconds);

[[nodiscard]] double seconds_since(Clock::time_point start);

/// Thrown by any wait once Ctrl-C, SIGTERM or SIGHUP has arrived. Unwinding ends the children.
class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// From now on those signals raise Interrupted, and a write to a closed pipe or past the file
/// size limit fails with an error rather than a signal.
void catch_interrupts();

/// Whether this process was continued, as after Ctrl-Z, since the last call.
bool was_resumed();

/// While it lives, this thread's waits call `function` about once a second.
class WhileWaiting {
 public:
  explicit WhileWaiting(std::function<void()> function);
  WhileWaiting(const WhileWaiting&) = delete;
  WhileWaiting& operator=(const WhileWaiting&) = delete;
  WhileWaiting(WhileWaiting&&) = delete;
  WhileWaiting& operator=(WhileWaiting&&) = delete;
  ~WhileWaiting();

  void call_if_due();

 private:
  std::function<void()> function_;
  Clock::time_point due_;
  WhileWaiting* outer_;
};

/// Waits until a descriptor is ready (true) or the deadline has passed (false). With no
/// descriptors it is an interruptible sleep.
bool wait_for(std::span<pollfd> descriptors, Clock::time_point deadline);

}  // namespace rlbench::process

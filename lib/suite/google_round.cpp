#include "lib/suite/google_round.hpp"

#include <algorithm>

namespace rlbench::suite::google {

Round round_of(const results::Saved& reported, double calls, const Round& whole, bool alone) {
  Round round{.seconds = calls / reported.ops};
  // Manual time is on a clock of the benchmark's own, which nothing can be taken off.
  if (reported.fullname.contains("/manual_time")) {
    return round;
  }
  round.cpu_seconds = calls * reported.cpu_seconds;
  round.slept = whole.slept;
  const double off_core = std::max(0.0, round.seconds - round.cpu_seconds);
  const double share_by_time = whole.delay_seconds * round.seconds / whole.seconds;
  if (reported.threaded) {
    round.delay_seconds = share_by_time;
  } else if (!alone) {
    // The loop may have waited for another's work, which its own CPU time does not show.
    round.delay_seconds = std::min(share_by_time, off_core);
  } else if (whole.delay_seconds > 0) {
    // It was either asleep or held back, and is taken to have been so as the process was.
    round.delay_seconds = off_core * whole.delay_seconds /
                          std::max(whole.delay_seconds, whole.seconds - whole.cpu_seconds);
  }
  return round;
}

}  // namespace rlbench::suite::google

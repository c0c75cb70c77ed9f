#pragma once

// What perf saw, and which of it belongs to a benchmark's rounds.

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "lib/process/interrupt.hpp"
#include "lib/profile/frame.hpp"

namespace rlbench::profile {

/// A deeper stack loses its outermost frames.
inline constexpr std::size_t deepest_stack = 48;

struct Sample {
  pid_t process = 0;
  process::Clock::time_point time;
  Stack stack;
};

struct Trace {
  std::vector<Sample> samples;
  /// The process that started each.
  std::map<pid_t, pid_t> parents;
  /// Samples for which perf had no room.
  std::int64_t lost = 0;
};

/// Reads the output of `perf script -F pid,time,ip,sym,dso --ns`, and passes over lines of any
/// other form. Time in Python's interpreter is given to the Python function that it was running.
[[nodiscard]] Trace parse_script(std::string_view text);

/// One round of one side.
struct Window {
  /// The first process of the tree that ran it.
  pid_t leader = 0;
  process::Clock::time_point begin;
  process::Clock::time_point end;
};

using Counts = std::map<Stack, std::int64_t>;

[[nodiscard]] double total_of(const Counts& counts);

/// The samples that each round's own processes gave during it. The rounds are in order.
[[nodiscard]] Counts count_within(const Trace& trace, std::span<const Window> rounds);

}  // namespace rlbench::profile

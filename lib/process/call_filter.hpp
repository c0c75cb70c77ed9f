#pragma once

// The seccomp filter that holds up a process at each system call that names a path, until a tracer
// has looked at the call.

#include <cstdint>
#include <span>

#include "lib/process/access.hpp"

namespace rlbench::process {

inline constexpr int no_argument = -1;

/// Where a system call keeps a path, and what it does with it. A call that takes two paths has two
/// entries.
struct TracedCall {
  long number = 0;
  /// For a call with `flags`, those decide between reading and writing.
  Use use = Use::test;
  /// The positions of the arguments: the folder that a relative path starts from, and the path.
  int folder = no_argument;
  int path = no_argument;
  int flags = no_argument;
};

/// The same on every architecture. The headers that releases are built with are older than it.
inline constexpr long openat2_call = 437;

[[nodiscard]] std::span<const TracedCall> traced_calls();

/// Whether a call is of this machine's own architecture, whose numbers the table has.
[[nodiscard]] bool is_native_call(std::uint32_t architecture, int number);

/// Puts the filter on this process and on all that it starts. Returns the descriptor on which its
/// calls arrive, or -1. This may be called between fork and exec.
[[nodiscard]] int install_call_filter() noexcept;

}  // namespace rlbench::process

#pragma once

// Gives each benchmark of a pass a fork of the worker, so that none finds what another has left.

#include <cstdint>
#include <functional>

namespace rlbench::harness {

/// Whether a fork would be a whole copy of this worker: it has no other thread, and no child.
[[nodiscard]] bool can_fork();

/// Runs `work` in a child, and waits for it. If the child fails, this process ends the same way.
void run_in_fork(const std::function<void()>& work);

/// Lets the driver freeze this child without waking its parent, unless it has children.
void take_own_group();

/// Moves later mappings and allocations by amounts that depend only on `seed`. The driver gives
/// every worker the same addresses, and no accident of those may last from pair to pair.
void shift_addresses(std::uint64_t seed);

}  // namespace rlbench::harness

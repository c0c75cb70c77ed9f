#pragma once

// A process's random addresses bias its speed for its whole life. The two sides of a pair therefore
// get one address layout. It is shifted from pair to pair, so that no accident of one layout can
// pass for a steady change.

#include <cstdint>

#include "lib/process/command.hpp"

namespace rlbench::process {

/// Turns address randomisation off for the programs that this process and its children start.
/// Returns false if the kernel refuses, as it does under Docker's default filter.
bool fix_layout() noexcept;

/// Whether fix_layout would succeed. This process is left as it was.
[[nodiscard]] bool can_fix_layout();

/// The command's variables, with one added whose length puts the stack where `seed` says, however
/// long the arguments and the other variables are.
[[nodiscard]] Environment padded_environment(const Command& command, std::uint64_t seed);

}  // namespace rlbench::process

#pragma once

#include "lib/commands/commands.hpp"
#include "lib/git/repository.hpp"

namespace rlbench::commands {

/// Builds the work tree's suites and runs each benchmark once. Prints what would fail a pull
/// request, with the line that mends it, and returns the exit status.
[[nodiscard]] int check_suites(const git::Repository& repository, const Context& context);

}  // namespace rlbench::commands

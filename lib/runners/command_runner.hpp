#pragma once

#include <memory>
#include <optional>

#include "lib/suite/suite.hpp"

namespace rlbench::runners {

/// A runner whose round is one run of `command`, timed from outside. `before_each`, if given, runs
/// untimed before every round. `transcript`, if given, gets all that the command prints.
[[nodiscard]] std::unique_ptr<suite::Runner> command_runner(
    process::Command command, const suite::RunOptions& options,
    std::optional<process::Command> before_each = {}, std::string* transcript = nullptr);

}  // namespace rlbench::runners

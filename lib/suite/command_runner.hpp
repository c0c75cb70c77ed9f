#pragma once

#include <memory>

#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// A runner whose round is one run of `command`, timed from outside.
[[nodiscard]] std::unique_ptr<Runner> command_runner(process::Command command,
                                                     const RunOptions& options);

}  // namespace rlbench::suite

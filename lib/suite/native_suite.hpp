#pragma once

#include <memory>

#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// The benchmarks of the worker that `command` starts.
[[nodiscard]] std::unique_ptr<Suite> native_suite(const process::Command& command);

}  // namespace rlbench::suite

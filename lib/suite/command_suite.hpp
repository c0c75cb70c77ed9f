#pragma once

#include <memory>
#include <string>

#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// One benchmark, whose round is one run of `command`.
[[nodiscard]] std::unique_ptr<Suite> command_suite(const std::string& name,
                                                   const process::Command& command);

}  // namespace rlbench::suite

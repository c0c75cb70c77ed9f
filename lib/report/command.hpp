#pragma once

#include <string>

#include "lib/compare/comparison.hpp"

namespace rlbench::report {

/// The line for a shell that repeats the comparison.
[[nodiscard]] std::string command_for(const compare::Comparison& comparison);

}  // namespace rlbench::report

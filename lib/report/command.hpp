#pragma once

#include <string>

#include "lib/model/comparison.hpp"

namespace rlbench::report {

/// The line for a shell that repeats the comparison.
[[nodiscard]] std::string command_for(const model::Comparison& comparison);

}  // namespace rlbench::report

#pragma once

#include "lib/compare/comparison.hpp"

namespace rlbench::cli {

/// Throws an Error when nothing could be judged.
[[nodiscard]] int status_of(const compare::Comparison& comparison);

}  // namespace rlbench::cli

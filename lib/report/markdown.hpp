#pragma once

#include <string>

#include "lib/compare/comparison.hpp"

namespace rlbench::report {

/// GitHub Markdown: the verdict on the first line, then the rows from worst to best.
[[nodiscard]] std::string markdown(const compare::Comparison& comparison);

}  // namespace rlbench::report

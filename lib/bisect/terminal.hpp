#pragma once

#include <span>
#include <string>

#include "lib/bisect/result.hpp"
#include "lib/report/terminal.hpp"

namespace rlbench::bisect {

/// What was measured and what follows from it. The last line is the first slow commit's full hash,
/// if that was found and the run was finished. `flags` go into the commands that it suggests.
[[nodiscard]] std::string terminal(const BisectResult& result, std::span<const std::string> flags,
                                   const report::Style& style);

}  // namespace rlbench::bisect

#pragma once

#include <string>
#include <vector>

#include "lib/config/config.hpp"

namespace rlbench::project {

/// The paths, from the repository's root, that the words of a suite's commands may stand for.
[[nodiscard]] std::vector<std::string> named_paths(const config::SuiteConfig& suite);

}  // namespace rlbench::project

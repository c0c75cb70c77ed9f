#pragma once

#include <string>
#include <vector>

#include "lib/compare/comparison.hpp"
#include "lib/progress/progress.hpp"
#include "lib/suite/config.hpp"

namespace rlbench::cli {

struct SavedRules {
  suite::Policy policy;
  std::vector<compare::Loosening> loosened;
  std::vector<std::string> warnings;
};

/// Those of the work tree's rlbench.toml. If it is a pull request's, the thresholds are base's.
[[nodiscard]] SavedRules rules_for_saved_files(progress::Progress& progress);

}  // namespace rlbench::cli

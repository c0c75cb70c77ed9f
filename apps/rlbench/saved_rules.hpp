#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/compare/comparison.hpp"
#include "lib/progress/progress.hpp"
#include "lib/suite/config.hpp"

namespace rlbench::cli {

struct SavedRules {
  suite::Policy policy;
  /// Each side's own, in a pull request.
  std::optional<compare::Sides<suite::Policy>> written;
  std::vector<std::string> warnings;

  [[nodiscard]] std::vector<compare::Loosening> loosened(std::span<const compare::Row> rows) const;
};

/// Those of the work tree's rlbench.toml. If it is a pull request's, the thresholds are base's.
[[nodiscard]] SavedRules rules_for_saved_files(progress::Progress& progress);

}  // namespace rlbench::cli

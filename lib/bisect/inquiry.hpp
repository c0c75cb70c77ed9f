#pragma once

#include <optional>
#include <string>

#include "lib/bisect/account.hpp"
#include "lib/project/lineup.hpp"
#include "lib/project/project.hpp"

namespace rlbench::bisect {

struct Request {
  /// The good revision, as base, and the bad one.
  compare::Sides<std::string> names;
  project::Selection selection;
  suite::Conditions conditions;
  std::optional<compare::Side> benchmarks_from;
  /// In place of the configuration's.
  std::optional<double> threshold_pct;
  /// For measuring; builds do not count.
  std::optional<double> budget_seconds;
  /// When the first slow commit is a merge, go on in the branch that it merged.
  bool all_parents = false;
};

/// Builds and measures what the search asks for. Once the ends are built, an interrupt ends it
/// early, and what is known is returned.
[[nodiscard]] Account inquire(project::Project& project, const Request& request,
                              progress::Progress& progress);

}  // namespace rlbench::bisect

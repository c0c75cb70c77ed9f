#pragma once

// In: a good revision and a later, bad one. Out: the first slow commit, with all that was measured
// on the way. search.hpp decides what to measure next, and is a pure function of the pairs so far.

#include <optional>
#include <string>

#include "lib/bisect/result.hpp"
#include "lib/config/selection.hpp"
#include "lib/project/project.hpp"

namespace rlbench::bisect {

struct BisectOptions {
  /// The good revision, as base, and the bad one.
  Sides<std::string> names;
  config::Selection selection;
  suite::RunOptions run;
  std::string benchmarks_from;
  config::PolicyFlags policy;
  bool inside_actions = false;
  /// The time allowed for measuring; builds do not count.
  std::optional<double> budget_seconds;
  /// Whether to go on in the merged branch, when the first slow commit is a merge.
  bool all_parents = false;
};

/// Builds and measures what the search asks for. Once the ends are built, an interrupt ends it
/// early, and what is known is returned.
[[nodiscard]] BisectResult bisect(project::Project& project, const BisectOptions& options,
                                  progress::Progress& progress);

}  // namespace rlbench::bisect

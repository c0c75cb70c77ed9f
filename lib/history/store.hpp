#pragma once

// Where a history lives: data.js, and the dashboard's index.html beside it.

#include <filesystem>
#include <string>

#include "lib/git/mirror.hpp"
#include "lib/history/data.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::history {

struct Place {
  std::filesystem::path directory;
  /// Whether to overwrite an index.html that is there.
  bool replace_dashboard = false;
};

/// Adds to the history in a folder. Runs that add at the same time take turns.
[[nodiscard]] Addition add_in_folder(const Place& place, const CommitResults& results);

/// Commits to the remote's `branch`, which it starts if need be. When another push gets in first,
/// it adds to that one's history instead.
[[nodiscard]] Addition add_on_branch(const git::Mirror& mirror, const std::string& branch,
                                     const Place& place, const CommitResults& results,
                                     progress::Progress& progress);

}  // namespace rlbench::history

#pragma once

// Where a history lives: data.js, and the dashboard's index.html beside it.

#include <filesystem>
#include <string>

#include "lib/history/data.hpp"
#include "lib/progress/progress.hpp"
#include "lib/revision/mirror.hpp"

namespace rlbench::history {

struct Place {
  std::filesystem::path directory;
  /// Otherwise an index.html that is there stays.
  bool replace_dashboard = false;
};

/// Runs that add at the same time take turns.
[[nodiscard]] Addition add_in_folder(const Place& place, const Entry& entry);

/// Commits to the remote's `branch`, which it starts if need be. When another push gets in first,
/// it adds to that one's history instead.
[[nodiscard]] Addition add_on_branch(const revision::Mirror& mirror, const std::string& branch,
                                     const Place& place, const Entry& entry,
                                     progress::Progress& progress);

}  // namespace rlbench::history

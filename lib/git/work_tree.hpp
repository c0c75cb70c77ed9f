#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "lib/git/git.hpp"

namespace rlbench::git {

struct Staged {
  std::string tree;
  /// Clones that lie in the work tree and are not submodules. Each path ends in a slash.
  std::vector<std::string> untracked_repositories;
};

/// Records the files on disk as a tree. `git` must write its objects outside the user's
/// repository, and its index to `index`.
[[nodiscard]] Staged stage_work_tree(const Git& git, const std::filesystem::path& index,
                                     std::span<const std::filesystem::path> leave_out);

}  // namespace rlbench::git

#pragma once

#include <string>
#include <vector>

#include "lib/git/git.hpp"

namespace rlbench::git {

struct Commit {
  std::string hash;
  std::vector<std::string> parents;
  std::string subject;
};

/// The commits from `oldest` to its descendant `newest`, both included, each a parent of the next.
/// It is the first parent wherever that descends from `oldest`. Both are full hashes.
[[nodiscard]] std::vector<Commit> ancestry_path(const Git& git, const std::string& oldest,
                                                const std::string& newest);

}  // namespace rlbench::git

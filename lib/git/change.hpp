#pragma once

// From what names a change, the user's words or a CI event, to its base and head.

#include <memory>
#include <optional>
#include <string>

#include "lib/git/mirror.hpp"
#include "lib/git/repository.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::git {

struct Change {
  /// The full hashes of base and head. An empty base means head's first parent.
  std::string base;
  std::string head;
  /// Base is the tip of the branch that head is to join, and the two have parted ways.
  bool from_merge_base = false;
  Host host;
};

struct RevisionPair {
  /// The repository, which can read the commits for as long as `mirror` lives.
  Repository repository;
  Revision base;
  Revision head;
  /// The tip of the branch that head is to join, when the merge base took its place as base.
  std::optional<Revision> target;
  std::shared_ptr<const Mirror> mirror;
};

/// Resolves two names. `base` may be a range, "A...B" or "A..B"; an empty `head` is the work tree.
[[nodiscard]] RevisionPair resolve_names(const Repository& repository, const std::string& base,
                                         const std::string& head);

/// Fetches into the cache what the repository around the current directory lacks, or everything
/// when there is none that git will open.
[[nodiscard]] RevisionPair fetch_change(const Change& change, const cache::Cache& cache,
                                        progress::Progress& progress);

}  // namespace rlbench::git

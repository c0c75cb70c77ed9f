#pragma once

// The commits of a change that a CI system names, and that its shallow checkout may lack.

#include <memory>
#include <optional>
#include <string>

#include "lib/progress/progress.hpp"
#include "lib/revision/mirror.hpp"
#include "lib/revision/repository.hpp"

namespace rlbench::revision {

struct Change {
  /// Full hashes. An empty base means head's first parent.
  std::string base;
  std::string head;
  /// Base is the tip of the branch that head is to join, and the two have parted ways.
  bool from_merge_base = false;
  Host host;
};

struct Obtained {
  /// It can read the commits for as long as `mirror` lives.
  Repository repository;
  Revision base;
  Revision head;
  /// The change's own base, when the merge base took its place.
  std::optional<Revision> target;
  std::shared_ptr<const Mirror> mirror;
};

/// Fetches into the cache what the repository around the current directory lacks, or everything
/// when there is none that git will open.
[[nodiscard]] Obtained obtain(const Change& change, const Cache& cache,
                              progress::Progress& progress);

}  // namespace rlbench::revision

#pragma once

// All that a bisection found out.

#include <optional>
#include <string>
#include <vector>

#include "lib/bisect/search.hpp"
#include "lib/git/ancestry.hpp"
#include "lib/model/comparison.hpp"

namespace rlbench::bisect {

/// The search along one line of commits.
struct Search {
  std::vector<git::Commit> line;
  Measurements measured;
  /// What the search found; nothing when it was cut short.
  std::optional<SearchResult> answer;
};

struct BisectResult {
  /// The comparison of the good commit, as base, with the bad one; on speed alone.
  model::Comparison ends;
  /// The benchmark whose regression was followed.
  std::string fullname;
  /// The search from good to bad, and then one along each branch whose merge the search before it
  /// found. There is none when no benchmark regressed.
  std::vector<Search> searches;
  /// The other regressions, from the first slow commit's parent to that commit.
  std::vector<model::Row> others;
  model::StopReason stop_reason = model::StopReason::finished;

  /// The search that named the first slow commit, and the answer in which it did.
  struct SlowCommit {
    const Search* search = nullptr;
    SearchResult answer;

    [[nodiscard]] const git::Commit& parent() const {
      return search->line[answer.first.span.older];
    }
    [[nodiscard]] const git::Commit& commit() const {
      return search->line[answer.first.span.newer];
    }
  };

  /// The first slow commit, from the latest search that found one.
  [[nodiscard]] std::optional<SlowCommit> slow_commit() const;

  /// Whether benchmarks were compared, and all of those are known not to have regressed.
  [[nodiscard]] bool no_loss() const;
};

}  // namespace rlbench::bisect

#pragma once

// All that a bisection found out.

#include <optional>
#include <string>
#include <vector>

#include "lib/bisect/search.hpp"
#include "lib/compare/comparison.hpp"
#include "lib/compare/schedule.hpp"
#include "lib/revision/lineage.hpp"

namespace rlbench::bisect {

/// The search along one line of commits.
struct Search {
  std::vector<revision::Commit> line;
  Evidence evidence;
  /// Nothing when it was cut short.
  std::optional<Finding> finding;
};

struct Account {
  /// The good commit, as base, against the bad one; on speed alone.
  compare::Comparison ends;
  /// The regression that was followed.
  std::string fullname;
  /// From good to bad, and then along each branch whose merge the search before it found. Empty
  /// when no benchmark regressed.
  std::vector<Search> searches;
  /// The other regressions, from the first slow commit's parent to that commit.
  std::vector<compare::Row> others;
  compare::Ending ending = compare::Ending::finished;

  /// The search that named the first slow commit, and the finding in which it did.
  struct Answer {
    const Search* search = nullptr;
    Finding finding;

    [[nodiscard]] const revision::Commit& parent() const {
      return search->line[finding.first.span.older];
    }
    [[nodiscard]] const revision::Commit& commit() const {
      return search->line[finding.first.span.newer];
    }
  };

  /// The last search's that has one.
  [[nodiscard]] std::optional<Answer> answer() const;

  /// Whether benchmarks were compared, and all of those are known not to have regressed.
  [[nodiscard]] bool no_loss() const;
};

}  // namespace rlbench::bisect

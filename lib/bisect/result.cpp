#include "lib/bisect/result.hpp"

#include <algorithm>
#include <ranges>

namespace rlbench::bisect {

std::optional<BisectResult::SlowCommit> BisectResult::slow_commit() const {
  for (const auto& search : std::views::reverse(searches)) {
    if (const auto& answer = search.answer; answer && answer->outcome == SearchOutcome::found) {
      return SlowCommit{.search = &search, .answer = *answer};
    }
  }
  return std::nullopt;
}

bool BisectResult::no_loss() const {
  using enum model::Verdict;
  const auto any = [&](model::Verdict verdict) {
    return std::ranges::contains(ends.rows, verdict, &model::Row::verdict);
  };
  return (any(ok) || any(improvement)) && !any(regression) && !any(inconclusive) && !any(failed);
}

}  // namespace rlbench::bisect

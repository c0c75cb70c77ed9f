#include "lib/bisect/account.hpp"

#include <algorithm>
#include <ranges>

namespace rlbench::bisect {

std::optional<Account::Answer> Account::answer() const {
  for (const auto& search : std::views::reverse(searches)) {
    if (const auto& finding = search.finding; finding && finding->outcome == Outcome::found) {
      return Answer{.search = &search, .finding = *finding};
    }
  }
  return std::nullopt;
}

bool Account::no_loss() const {
  using enum compare::Verdict;
  const auto any = [&](compare::Verdict verdict) {
    return std::ranges::contains(ends.rows, verdict, &compare::Row::verdict);
  };
  return (any(ok) || any(improvement)) && !any(regression) && !any(inconclusive) && !any(failed);
}

}  // namespace rlbench::bisect

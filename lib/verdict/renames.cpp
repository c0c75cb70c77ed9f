#include "lib/verdict/renames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "lib/text/text.hpp"

namespace rlbench::verdict {
namespace {

// Renames are looked for between so many of the removed names and of the added ones.
constexpr std::size_t most_tried = 16;

/// What two names start with, before the end that they have in common.
Sides<std::string> differing_starts(const std::string& before, const std::string& after) {
  const auto [base, head] =
      std::ranges::mismatch(std::views::reverse(before), std::views::reverse(after));
  return {.base = std::string(before.begin(), base.base()),
          .head = std::string(after.begin(), head.base())};
}

}  // namespace

std::optional<std::string> hint_at_aliases(std::span<const Match> matches) {
  Sides<std::set<std::string>> only;
  for (const auto& match : matches) {
    if (match.selected && !match.on_both()) {
      only[match.on(Side::head) ? Side::head : Side::base].insert(match.name());
    }
  }
  if (only.base.size() < 2 || only.head.size() < 2) {
    return std::nullopt;
  }
  Sides<std::string> best{.base = "old", .head = "new"};
  std::ptrdiff_t most_joined = 1;
  for (const auto& before : only.base | std::views::take(most_tried)) {
    for (const auto& after : only.head | std::views::take(most_tried)) {
      const auto starts = differing_starts(before, after);
      const auto joined = std::ranges::count_if(only.base, [&](const std::string& name) {
        return name.starts_with(starts.base) &&
               only.head.contains(starts.head + name.substr(starts.base.size()));
      });
      if (joined > most_joined) {
        most_joined = joined;
        best = starts;
      }
    }
  }
  return fmt::format(
      "{} benchmarks were removed and {} added; if they were renamed, join them under [aliases] in "
      "rlbench.toml, as with '{}(.*)' = '{}$1'",
      only.base.size(), only.head.size(), text::escaped(best.base, text::regex_characters),
      best.head);
}

}  // namespace rlbench::verdict

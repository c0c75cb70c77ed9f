#include "lib/error/nearest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace rlbench {
namespace {

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

}  // namespace

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, std::size_t{0});
  auto previous = row;
  auto before_previous = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(before_previous, previous);
    std::swap(previous, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_previous[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::optional<std::string> nearest(std::string_view typed,
                                   std::span<const std::string> candidates) {
  // Past one slip in three letters, a suggestion is more often noise than help.
  std::size_t limit = std::max<std::size_t>(1, (typed.size() + 1) / 3) + 1;
  std::optional<std::string> best;
  for (const auto& candidate : candidates) {
    const std::size_t distance = edit_distance(lower(typed), lower(candidate));
    if (distance < limit) {
      limit = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view typed, std::span<const std::string> candidates,
                    std::string_view otherwise) {
  const auto match = nearest(typed, candidates);
  return match ? fmt::format("did you mean '{}'?", *match) : std::string(otherwise);
}

}  // namespace rlbench

#include "lib/report/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>

#include "lib/model/pass_fail.hpp"
#include "lib/report/messages.hpp"

namespace rlbench::report {
namespace {

using model::Verdict;

/// Lower is worse, and is kept longer.
auto rank_of(const Line& line) {
  const auto& row = *line.row;
  const auto group = group_of(line);
  const double change = std::isnan(row.change_pct.value_or(0)) ? 0 : row.change_pct.value_or(0);
  return std::tuple(!fails_gate(row, line.run->comparison.fail_on), !row.failed.head,
                    group != Group::bad, group != Group::doubtful, row.verdict != Verdict::removed,
                    group, !row.change_pct, group == Group::improved ? -change : change);
}

}  // namespace

Group group_of(const Line& line) {
  const auto& row = *line.row;
  if (fails_gate(row, line.run->comparison.fail_on) || regressed(row) || changed_results(row) ||
      row.verdict == Verdict::failed) {
    return Group::bad;
  }
  if (row.verdict == Verdict::improvement) {
    return Group::improved;
  }
  // A large suite may skip dozens for lack of one package, in every run.
  if (skipped_by_both(row) && line.run->comparison.rows.size() > many_rows) {
    return Group::folded;
  }
  return verdict_of(row).severity == Severity::doubtful ? Group::doubtful : Group::folded;
}

std::string shared_prefix(std::span<const Line> lines) {
  if (lines.size() <= many_rows) {
    return {};
  }
  // Parameters may hold any character, and some of every name must remain.
  std::string_view prefix = lines.front().row->fullname;
  prefix = prefix.substr(0, prefix.find('['));
  for (const auto& line : lines) {
    const std::string_view name = line.row->fullname;
    prefix = {prefix.begin(), std::ranges::mismatch(prefix, name.substr(0, name.size() - 1)).in1};
  }
  while (!prefix.empty() && !prefix.ends_with('/') && !prefix.ends_with("::")) {
    prefix.remove_suffix(1);
  }
  return std::string(prefix);
}

std::vector<Line> worst_first(std::span<const model::Run> runs) {
  std::multimap<decltype(rank_of(Line{})), Line> ranked;
  for (const auto& run : runs) {
    std::map<std::string_view, int> uses;
    for (const auto& row : run.comparison.rows) {
      ++uses[row.name];
    }
    for (const auto& row : run.comparison.rows) {
      const Line line{
          .run = &run, .row = &row, .name = uses[row.name] == 1 ? &row.name : &row.fullname};
      ranked.emplace(rank_of(line), line);
    }
  }
  std::vector<Line> lines;
  lines.reserve(ranked.size());
  for (const auto& [rank, line] : ranked) {
    lines.push_back(line);
  }
  return lines;
}

}  // namespace rlbench::report

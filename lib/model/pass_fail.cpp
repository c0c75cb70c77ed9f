#include "lib/model/pass_fail.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace rlbench::model {

std::string_view name_of(Verdict verdict) {
  static constexpr std::array names{"regression", "improvement", "ok",     "inconclusive",
                                    "added",      "removed",     "failed", "incomparable"};
  return names.at(std::to_underlying(verdict));
}

FailOn fail_on_from(std::span<const std::string> names) {
  FailOn fail_on;
  for (const auto& [name, field] : fail_on_fields) {
    fail_on.*field = std::ranges::contains(names, name);
  }
  return fail_on;
}

std::vector<std::string> names_of(const FailOn& fail_on) {
  std::vector<std::string> names;
  for (const auto& [name, field] : fail_on_fields) {
    if (fail_on.*field) {
      names.emplace_back(name);
    }
  }
  return names;
}

bool memory_regressed(const Row& row) {
  return row.memory && row.memory->verdict == Verdict::regression;
}

bool regressed(const Row& row) {
  return row.verdict == Verdict::regression || memory_regressed(row);
}

bool fails_gate(const Row& row, const FailOn& fail_on) {
  if (fail_on.never) {
    return false;
  }
  const bool undecided =
      (row.verdict == Verdict::inconclusive && fail_on.inconclusive) ||
      (row.verdict == Verdict::incomparable && (fail_on.inconclusive || fail_on.incomparable));
  const bool acceptable = undecided || (fail_on.regression && regressed(row)) ||
                          (fail_on.changed && changed_results(row));
  return row.failed.head || (acceptable && !row.accepted) ||
         (fail_on.removed && row.verdict == Verdict::removed);
}

bool passed(const Comparison& comparison) {
  return std::ranges::none_of(comparison.rows,
                              [&](const Row& row) { return fails_gate(row, comparison.fail_on); });
}

bool left_undecided(const Row& row) {
  return row.verdict == Verdict::inconclusive || row.verdict == Verdict::incomparable ||
         (row.verdict == Verdict::failed && !row.failed.head) || why_unjudged(row);
}

std::optional<std::string_view> why_unjudged(const Row& row) {
  if (row.failed.head || regressed(row) || row.verdict == Verdict::added ||
      row.verdict == Verdict::removed) {
    return std::nullopt;
  }
  if (row.base_unexcused) {
    return "fails on base, and not by a fault of the benchmark that head has repaired";
  }
  // Base has a rate only if it can run the benchmark.
  if (row.verdict == Verdict::incomparable && row.ops.base) {
    return "runs on base, but cannot be compared with head";
  }
  if (row.looks_worse ||
      (row.verdict == Verdict::inconclusive && row.change_pct.value_or(0) < -row.threshold_pct)) {
    return "looks worse, but was not decided";
  }
  return std::nullopt;
}

bool stops_run(const Row& row, const FailOn& fail_on) {
  return why_unjudged(row) && !row.accepted && !fail_on.never;
}

std::optional<std::string> why_unjudged(const Comparison& comparison) {
  const auto& rows = comparison.rows;
  const auto stops = [&](const Row& row) { return stops_run(row, comparison.fail_on); };
  if (const auto first = std::ranges::find_if(rows, stops); first != rows.end()) {
    const auto more = std::ranges::count_if(rows, stops) - 1;
    return "not every benchmark was judged: '" + first->fullname + "' " +
           std::string(why_unjudged(*first).value_or("")) +
           (more == 0 ? "" : " (and " + std::to_string(more) + " more)");
  }
  const auto any = [&](auto holds) { return std::ranges::any_of(rows, holds); };
  const auto decided = [&](const Row& row) {
    const bool waived = row.accepted || comparison.fail_on.never;
    return row.failed.head || regressed(row) || row.verdict == Verdict::ok ||
           row.verdict == Verdict::improvement || (waived && row.change_pct) ||
           (row.accepted && why_unjudged(row));
  };
  const auto new_or_mended = [](const Row& row) {
    return row.verdict == Verdict::added || row.verdict == Verdict::failed;
  };
  const bool others_may_decide =
      comparison.shard_count > 1 && rows.size() < comparison.all_fullnames.size();
  const bool base_had_nothing = comparison.paired && std::ranges::all_of(rows, new_or_mended) &&
                                any([](const Row& row) { return row.ops.head.has_value(); });
  if (others_may_decide || base_had_nothing || any(decided)) {
    return std::nullopt;
  }
  return "nothing could be judged: no benchmark that both sides have was decided";
}

bool succeeded(const Comparison& comparison) {
  return !comparison.interrupted && passed(comparison) && !why_unjudged(comparison);
}

}  // namespace rlbench::model

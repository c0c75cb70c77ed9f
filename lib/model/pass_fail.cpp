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
  return row.failed.head || (fail_on.regression && regressed(row) && !row.accepted) ||
         (undecided && !row.accepted) || (fail_on.removed && row.verdict == Verdict::removed);
}

bool passed(const Comparison& comparison) {
  return std::ranges::none_of(comparison.rows,
                              [&](const Row& row) { return fails_gate(row, comparison.fail_on); });
}

bool left_undecided(const Row& row) {
  return row.verdict == Verdict::inconclusive || row.verdict == Verdict::incomparable ||
         (row.verdict == Verdict::failed && !row.failed.head);
}

std::optional<std::string_view> why_unjudged(const Comparison& comparison) {
  const auto any = [&](auto holds) { return std::ranges::any_of(comparison.rows, holds); };
  // No verdict on such a row could fail the gate.
  const auto waived = [&](const Row& row) { return row.accepted || comparison.fail_on.never; };
  const auto looked_slower = [&](const Row& row) {
    return row.cut_off && row.change_pct.value_or(0) < -row.threshold_pct && !waived(row);
  };
  const auto decided = [&](const Row& row) {
    return row.failed.head || regressed(row) || row.verdict == Verdict::ok ||
           row.verdict == Verdict::improvement || (row.change_pct && waived(row));
  };
  const auto new_or_mended = [](const Row& row) {
    return row.verdict == Verdict::added || row.verdict == Verdict::failed;
  };
  if (any(looked_slower)) {
    return "measuring ended before a benchmark that looked slower was decided";
  }
  const bool others_may_decide =
      comparison.shard_count > 1 && comparison.rows.size() < comparison.all_fullnames.size();
  const bool base_had_nothing = comparison.paired &&
                                std::ranges::all_of(comparison.rows, new_or_mended) &&
                                any([](const Row& row) { return row.ops.head.has_value(); });
  if (others_may_decide || base_had_nothing || any(decided)) {
    return std::nullopt;
  }
  return "no benchmark that both sides have was decided";
}

bool succeeded(const Comparison& comparison) {
  return !comparison.interrupted && passed(comparison) && !why_unjudged(comparison);
}

}  // namespace rlbench::model

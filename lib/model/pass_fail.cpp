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
      row.verdict == Verdict::inconclusive || row.verdict == Verdict::incomparable;
  return row.failed.head || (fail_on.regression && regressed(row) && !row.accepted) ||
         (fail_on.inconclusive && undecided && !row.accepted) ||
         (fail_on.removed && row.verdict == Verdict::removed);
}

bool passed(const Comparison& comparison) {
  return std::ranges::none_of(comparison.rows,
                              [&](const Row& row) { return fails_gate(row, comparison.fail_on); });
}

bool judged_nothing(const Comparison& comparison) {
  if (comparison.shard_count > 1 && comparison.rows.size() < comparison.all_fullnames.size()) {
    return false;
  }
  return std::ranges::none_of(comparison.rows, [&](const Row& row) {
    const bool new_or_mended = row.verdict == Verdict::added || row.failed.base;
    return row.change_pct || row.failed.head ||
           (comparison.paired && new_or_mended && row.ops.head);
  });
}

bool succeeded(const Comparison& comparison) {
  return !comparison.interrupted && passed(comparison) && !judged_nothing(comparison);
}

}  // namespace rlbench::model

#include "lib/verdict/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "lib/verdict/measured.hpp"
#include "lib/verdict/renames.hpp"

namespace rlbench::verdict {
namespace {

/// The limits that head's policy sets higher than base's. Patterns are compared by their effect on
/// `matches`, so that reordering them, deleting one or renaming a benchmark hides nothing.
std::vector<model::Loosening> loosened(const Sides<config::Policy>& policies,
                                       std::span<const Match> matches) {
  const auto& [base, head] = policies;
  const Sides<double> overall{.base = base.threshold_pct, .head = head.threshold_pct};
  std::vector<model::Loosening> limits{
      {.setting = "threshold", .value = overall},
      {.setting = "memory_threshold",
       .value = {.base = base.memory.threshold_pct, .head = head.memory.threshold_pct}},
      {.setting = "memory_floor_mib",
       .value = {.base = base.memory.floor_mib, .head = head.memory.floor_mib}}};
  for (const auto& match : matches | std::views::filter(&Match::on_both)) {
    const Sides<double> own{.base = base.threshold_for(match.fullname.base),
                            .head = head.threshold_for(match.fullname.head)};
    if (own != overall) {
      limits.push_back({.setting = "threshold", .fullname = match.name(), .value = own});
    }
  }
  std::erase_if(limits, [](const auto& limit) { return limit.value.head <= limit.value.base; });
  for (const auto& pattern : head.excluded) {
    if (!std::ranges::contains(base.excluded, pattern.text(), &config::Pattern::text)) {
      limits.push_back({.setting = "exclude", .pattern = pattern.text()});
    }
  }
  for (const auto& match : matches | std::views::filter(&Match::on_both)) {
    const auto& [old_name, new_name] = match.fullname;
    if (!base.excludes(old_name) && !head.excludes(old_name) && head.excludes(new_name)) {
      limits.push_back({.setting = "exclude", .fullname = old_name});
    }
  }
  return limits;
}

/// Base's `exclude` counts in a workflow. The change that excludes a broken benchmark must pass all
/// the same, and can hide no loss in one that base cannot run either.
void excuse_if_newly_excluded(model::Row& row, const config::Policy& head) {
  if (row.failed.base && row.failed.head && head.excludes(row.fullname)) {
    row = {.name = row.name,
           .fullname = row.fullname,
           .renamed_from = row.renamed_from,
           .verdict = model::Verdict::incomparable,
           .threshold_pct = row.threshold_pct,
           .accepted = true,
           .reason = "it fails on both sides, and head excludes it"};
  }
}

/// A warning for each pattern and alias that names no benchmark.
std::vector<std::string> unused_settings(const config::EffectivePolicy& policy,
                                         std::span<const Match> matches) {
  std::set<std::string> known;
  for (const auto& match : matches) {
    known.insert({match.name(), match.on(Side::base) ? match.fullname.base : match.name()});
  }
  std::vector<std::string> warnings;
  const auto check = [&](const config::Pattern& pattern, std::string_view what) {
    if (std::ranges::none_of(known, [&](const auto& name) { return pattern.found_in(name); })) {
      warnings.push_back(fmt::format("{} '{}' matches no benchmark", what, pattern.text()));
    }
  };
  for (const auto& threshold : policy.used.thresholds) {
    check(threshold.pattern, "the threshold pattern");
  }
  for (const auto& pattern : policy.used.excluded) {
    check(pattern, "the `exclude` pattern");
  }
  for (const auto& pattern : policy.flags.accepted) {
    check(pattern, "--accept");
  }
  for (const auto& [old_name, new_name] : policy.used.aliases) {
    if (config::is_pattern_alias(new_name)) {
      // Once both sides have the new names, it matches nothing, and rightly.
      continue;
    }
    if (!known.contains(new_name)) {
      warnings.push_back(fmt::format("the alias for '{}' leads to '{}', which is no benchmark",
                                     old_name, new_name));
    }
  }
  return warnings;
}

}  // namespace

model::Comparison with_policy(model::Comparison comparison, std::span<const Match> matches,
                              const config::Shard& shard, const config::EffectivePolicy& given) {
  const auto policy = given.among(fullnames_of(matches));
  comparison.threshold_pct = policy.used.threshold_pct;
  comparison.memory_threshold_pct = policy.used.memory.threshold_pct;
  comparison.fail_on = policy.flags.fail_on;
  comparison.shard_index = shard.index;
  comparison.shard_count = shard.count;
  for (const auto& match : matches) {
    if (match.excluded) {
      comparison.excluded.push_back(match.name());
    }
    if (match.selected) {
      comparison.all_fullnames.push_back(match.name());
    } else if (comparison.paired && !match.on(Side::head)) {  // A saved file may hold a selection.
      comparison.also_removed.push_back(match.name());
    }
  }
  for (auto& row : comparison.rows) {
    row.accepted = std::ranges::any_of(
        policy.flags.accepted, [&](const auto& pattern) { return pattern.found_in(row.fullname); });
  }
  if (policy.written) {
    comparison.loosened = loosened(*policy.written, matches);
    for (auto& row : comparison.rows) {
      excuse_if_newly_excluded(row, policy.written->head);
    }
  }
  if (policy.sees_all_suites) {
    comparison.warnings.append_range(unused_settings(policy, matches));
  }
  if (const auto hint = hint_at_aliases(matches)) {
    comparison.warnings.push_back(*hint);
  }
  return comparison;
}

void GroupedWarnings::add(const model::BenchmarkSamples& samples) {
  for (const auto& warning : samples.warnings) {
    concerned_[warning].push_back(samples.fullname);
  }
  if (const auto warning = first_call_warning(samples)) {
    concerned_[*warning].push_back(samples.fullname);
  }
}

std::vector<std::string> GroupedWarnings::lines() const {
  constexpr std::size_t most_names = 3;
  std::vector<std::string> warnings;
  warnings.reserve(concerned_.size());
  for (const auto& [warning, names] : concerned_) {
    warnings.push_back(
        names.size() > most_names
            ? fmt::format("{} and {} more: {}", names.front(), names.size() - 1, warning)
            : fmt::format("{}: {}", fmt::join(names, ", "), warning));
  }
  return warnings;
}

}  // namespace rlbench::verdict

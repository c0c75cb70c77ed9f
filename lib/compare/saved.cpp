#include "lib/compare/saved.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

#include "lib/compare/gate.hpp"
#include "lib/error/error.hpp"
#include "lib/results/statistics.hpp"

namespace rlbench::compare {
namespace {

using results::is_usable;
using results::Saved;
using results::SavedFile;
/// One benchmark in each file; null where a file lacks it.
using Match = Sides<const Saved*>;

/// 95 against 100 is -5.000000000000004% in floating point, which is not beyond 5%.
constexpr double rounding_pct = 1e-9;

/// In head's order, then those that only base has.
std::vector<Match> match(const Sides<SavedFile>& files, const SavedOptions& options) {
  Sides<std::unordered_map<std::string_view, const Saved*>> named;
  for (const auto side : both_sides) {
    named[side].reserve(files[side].benchmarks.size());
    for (const auto& benchmark : files[side].benchmarks) {
      named[side].emplace(benchmark.fullname, &benchmark);
    }
  }
  std::unordered_map<std::string_view, const Saved*> renamed;
  for (const auto& [old_name, new_name] : options.aliases) {
    if (named.base.contains(old_name) && !named.head.contains(old_name) &&
        named.head.contains(new_name)) {
      renamed.try_emplace(new_name, named.base.at(old_name));
    }
  }
  std::vector<Match> matches;
  std::vector<const Saved*> removed;
  removed.reserve(files.base.benchmarks.size());
  for (const auto& base : files.base.benchmarks) {
    removed.push_back(&base);
  }
  for (const auto& head : files.head.benchmarks) {
    const auto& names = named.base.contains(head.fullname) ? named.base : renamed;
    const auto found = names.find(head.fullname);
    matches.push_back({.base = found == names.end() ? nullptr : found->second, .head = &head});
    if (found != names.end()) {
      removed[static_cast<std::size_t>(found->second - files.base.benchmarks.data())] = nullptr;
    }
  }
  for (const auto* base : removed) {
    if (base != nullptr) {
      matches.push_back({.base = base});
    }
  }
  std::erase_if(matches, [&](const Match& both) {
    return std::ranges::none_of(both_sides, [&](Side side) {
      return both[side] != nullptr && options.selected(both[side]->fullname);
    });
  });
  return matches;
}

std::optional<std::string> why_incomparable(const Saved& base, const Saved& head) {
  if (base.device && head.device && base.device != head.device) {
    return fmt::format("base ran on {} and head on {}", *base.device, *head.device);
  }
  if (const auto &before = base.hardware.gpu, &after = head.hardware.gpu;
      before && after && before != after) {
    return fmt::format("base ran on {} and head on {}", *before, *after);
  }
  if (base.hardware.placement != head.hardware.placement) {
    return fmt::format("base was placed with {}, and head with {}",
                       base.hardware.placement.value_or("one device"),
                       head.hardware.placement.value_or("one device"));
  }
  if (!base.items || !head.items) {
    return std::nullopt;
  }
  const bool scales =
      base.item_unit == head.item_unit && is_usable(*base.items) && is_usable(*head.items);
  if (base.items == head.items || scales) {
    return std::nullopt;
  }
  return fmt::format("the work per call changed from {} {} to {} {}", *base.items,
                     base.item_unit.value_or("items"), *head.items,
                     head.item_unit.value_or("items"));
}

/// `ratio` is head's calls per second over base's.
void judge_speed(Row& row, const Saved& base, const Saved& head, double ratio) {
  const bool per_item = base.items && head.items && base.items != head.items;
  row.reason = why_incomparable(base, head);
  const double change = 100 * ((per_item ? ratio * (*head.items / *base.items) : ratio) - 1);
  if (!row.reason && !std::isfinite(change)) {
    row.reason = "the figures are too far apart to compare";
  }
  if (row.reason) {
    row.verdict = Verdict::incomparable;
    return;
  }
  row.per_item = per_item;
  row.change_pct = change;
  if (std::abs(change) <= row.threshold_pct + rounding_pct) {
    row.verdict = Verdict::ok;
  } else {
    row.verdict = change < 0 ? Verdict::regression : Verdict::improvement;
  }
}

std::optional<MemoryRow> judge_peaks(const Saved& base, const Saved& head, const MemoryGate& gate) {
  if (!base.peak_rss_bytes || !head.peak_rss_bytes) {
    return std::nullopt;
  }
  MemoryRow memory{
      .peak_bytes = {.base = *base.peak_rss_bytes, .head = *head.peak_rss_bytes},
      .peak_device_bytes = {.base = base.peak_device_bytes, .head = head.peak_device_bytes}};
  const auto before = static_cast<double>(memory.peak_bytes.base);
  const auto rise = static_cast<double>(memory.peak_bytes.head) - before;
  if (std::abs(rise) <= std::max(gate.floor_bytes, before * gate.threshold_pct / 100)) {
    memory.verdict = Verdict::ok;
  } else if (why_incomparable(base, head) ||
             (base.items && head.items && base.items != head.items)) {
    memory.verdict = Verdict::incomparable;
  } else {
    memory.verdict = rise > 0 ? Verdict::regression : Verdict::improvement;
  }
  return memory;
}

std::string why_failed(const Saved& saved, bool by_median) {
  return saved.error ? "reported an error: " + *saved.error
                     : fmt::format("the saved {} is zero, negative or not a finite number",
                                   by_median ? "median" : "ops");
}

std::optional<std::string> why_skipped(const Saved& base, const Saved& head) {
  if (head.skip) {
    return fmt::format("skipped on {}: {}", base.skip ? "both sides" : "head", *head.skip);
  }
  return base.skip.transform([](const std::string& why) { return "skipped on base: " + why; });
}

Row judge(const Match& both, const SavedOptions& options) {
  const auto& latest = both.head != nullptr ? *both.head : *both.base;
  const auto& named = options.by_old_names && both.base != nullptr ? *both.base : latest;
  Row row{.name = latest.name,
          .fullname = latest.fullname,
          .threshold_pct = options.threshold_pct(named.fullname),
          .item_unit = latest.item_unit};
  const bool by_median = options.statistic == Statistic::median;
  for (const auto side : both_sides) {
    if (const auto* saved = both[side]) {
      const double ops = by_median ? 1 / saved->median_seconds : saved->ops;
      row.failed[side] = !is_usable(ops) && !saved->skip;
      row.ops[side] = is_usable(ops) ? std::optional(ops) : std::nullopt;
      row.items[side] = saved->items;
    }
  }
  if (both.head != nullptr) {
    row.head_timing = both.head->timing;
  }
  if (both.base != nullptr && both.base->fullname != row.fullname) {
    row.renamed_from = both.base->fullname;
  }
  if (both.head == nullptr) {
    row.verdict = Verdict::removed;
    row.failed = {};
  } else if (row.failed.base || row.failed.head) {
    row.verdict = Verdict::failed;
    row.reason = why_failed(*both[row.failed.head ? Side::head : Side::base], by_median);
  } else if (both.base == nullptr) {
    row.verdict = Verdict::added;
    row.reason = why_skipped({}, *both.head);
  } else if (both.base->skip || both.head->skip) {
    row.verdict = Verdict::incomparable;
    row.reason = why_skipped(*both.base, *both.head);
  } else {
    judge_speed(row, *both.base, *both.head, row.ops.head.value_or(0) / row.ops.base.value_or(1));
    row.memory = judge_peaks(*both.base, *both.head, options.memory);
  }
  return row;
}

Error nothing_in_common(const Sides<SavedFile>& files, bool none_selected) {
  for (const auto side : both_sides) {
    if (files[side].benchmarks.empty()) {
      return Error(
          fmt::format("'{}', the {} file, holds no benchmarks", files[side].name, name_of(side)),
          "check the run that wrote it: a benchmark that fails is left out");
    }
  }
  const auto examples =
      fmt::format("base has names such as '{}', and head '{}'",
                  files.base.benchmarks.front().fullname, files.head.benchmarks.front().fullname);
  const auto both = fmt::format("'{}' and '{}'", files.base.name, files.head.name);
  if (none_selected) {
    return Error(fmt::format("no benchmark in {} is selected", both),
                 "-k is searched in the fullname: " + examples);
  }
  return Error(both + " have no selected benchmark in common",
               examples + "; join renamed benchmarks with an alias in rlbench.toml");
}

}  // namespace

Comparison compare_saved(const Sides<SavedFile>& files, const SavedOptions& options) {
  const auto matches = match(files, options);
  const auto common = std::ranges::find_if(
      matches, [](const Match& both) { return both.base != nullptr && both.head != nullptr; });
  if (common == matches.end()) {
    throw nothing_in_common(files, matches.empty());
  }
  Comparison comparison{.sha = {.base = files.base.commit_id, .head = files.head.commit_id},
                        .device = common->head->device.value_or("cpu"),
                        .hardware = common->head->hardware,
                        .paired = false};
  comparison.rows.reserve(matches.size());
  for (const auto& both : matches) {
    comparison.rows.push_back(judge(both, options));
    comparison.all_fullnames.push_back(comparison.rows.back().fullname);
  }
  const auto& base = files.base.processor;
  const auto& head = files.head.processor;
  if (base && head && base != head) {
    comparison.warnings.push_back(fmt::format(
        "the files come from different processors: base from {}, head from {}", *base, *head));
  }
  if (const auto &before = common->base->hardware.driver, &after = common->head->hardware.driver;
      before && after && before != after) {
    comparison.warnings.push_back(fmt::format(
        "the files come from different GPU drivers: base from {}, head from {}", *before, *after));
  }
  if (options.statistic == Statistic::median) {
    comparison.warnings.emplace_back(
        "the rates are those of the median round, which does not count occasional stalls");
  }
  return comparison;
}

}  // namespace rlbench::compare

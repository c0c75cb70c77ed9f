#include "lib/verdict/saved.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/model/names.hpp"
#include "lib/stats/summary.hpp"
#include "lib/verdict/comparison.hpp"
#include "lib/verdict/row.hpp"

namespace rlbench::verdict {
namespace {

using model::Saved;
using model::SavedFile;
using model::Verdict;

/// 95 against 100 is -5.000000000000004% in floating point, which is not beyond 5%.
constexpr double rounding_pct = 1e-9;

std::optional<std::string> hardware_difference(const Saved& base, const Saved& head) {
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
  return std::nullopt;
}

SideFigures saved_figures(const Saved& saved, Statistic statistic) {
  SideFigures figures{.name = saved.name,
                      .fullname = saved.fullname,
                      .inputs = saved.inputs,
                      .timing = saved.timing,
                      .items = saved.items,
                      .item_unit = saved.item_unit,
                      .stopped = saved.stopped};
  const bool by_median = statistic == Statistic::median;
  if (const double ops = by_median ? 1 / saved.median_seconds : saved.ops; stats::is_usable(ops)) {
    figures.ops = ops;
  } else if (!figures.stopped) {
    figures.stopped = {
        .failed = true,
        .reason = fmt::format("the saved {} is zero, negative or not a finite number",
                              by_median ? "median" : "ops"),
        .excusable = false};
  }
  return figures;
}

void judge_speed(model::Row& row, const Saved& base, const Saved& head) {
  const bool per_item = stats::work_changed(base, head);
  const double work = per_item ? head.items.value_or(1) / base.items.value_or(1) : 1;
  const double change = 100 * ((row.ops.head.value_or(0) / row.ops.base.value_or(1) * work) - 1);
  if (!std::isfinite(change)) {
    row.verdict = Verdict::incomparable;
    row.reason = "the figures are too far apart to compare";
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

std::optional<model::MemoryRow> judge_peaks(const Saved& base, const Saved& head,
                                            const model::MemoryLimit& limit) {
  if (!base.peak_rss_bytes || !head.peak_rss_bytes) {
    return std::nullopt;
  }
  model::MemoryRow memory{
      .peak_bytes = {.base = *base.peak_rss_bytes, .head = *head.peak_rss_bytes},
      .peak_device_bytes = {.base = base.peak_device_bytes, .head = head.peak_device_bytes}};
  const auto [before, after] = memory.peak_bytes;
  if (!stats::beyond(limit, static_cast<double>(before), static_cast<double>(after))) {
    memory.verdict = Verdict::ok;
  } else if (hardware_difference(base, head) || stats::work_changed(base, head)) {
    memory.verdict = Verdict::incomparable;
  } else {
    memory.verdict = after > before ? Verdict::regression : Verdict::improvement;
  }
  return memory;
}

model::Row judge_saved(const Match& match, const Sides<SavedFile>& files,
                       const model::MemoryLimit& limit, Statistic statistic) {
  const auto [base, head] = match.pick(files.base.benchmarks, files.head.benchmarks);
  auto row = classify(match,
                      {.base = base ? saved_figures(*base, statistic) : SideFigures{},
                       .head = head ? saved_figures(*head, statistic) : SideFigures{}},
                      base && head ? hardware_difference(*base, *head) : std::nullopt);
  if (base && head && row.ops.base && row.ops.head) {
    if (row.verdict == Verdict::inconclusive) {
      judge_speed(row, *base, *head);
    }
    row.memory = judge_peaks(*base, *head, limit);
    row.looks_worse = row.memory && row.memory->verdict == Verdict::incomparable &&
                      row.memory->peak_bytes.head > row.memory->peak_bytes.base;
  }
  return row;
}

/// Lists the benchmarks that a failed or skipped package or parent has taken with it.
void add_lost(SavedFile& file, const SavedFile& other) {
  const std::set<std::string> own(std::from_range,
                                  file.benchmarks | std::views::transform(&Saved::fullname));
  std::set<std::string> lacking(std::from_range,
                                other.benchmarks | std::views::transform(&Saved::fullname));
  std::erase_if(lacking, [&](const std::string& fullname) { return own.contains(fullname); });
  for (auto& saved : std::exchange(file.benchmarks, {})) {
    const auto lost =
        saved.stopped ? model::take_members(saved.fullname, lacking) : std::vector<std::string>();
    for (const auto& fullname : lost) {
      file.benchmarks.push_back({.name = fullname, .fullname = fullname, .stopped = saved.stopped});
    }
    if (lost.empty()) {
      file.benchmarks.push_back(std::move(saved));
    }
  }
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
                 "-k and `exclude` are searched in the fullname: " + examples);
  }
  return Error(both + " have no selected benchmark in common",
               examples + "; join renamed benchmarks with an alias in rlbench.toml");
}

}  // namespace

model::Comparison compare_saved(Sides<SavedFile> files, const config::Selection& selection,
                                const config::EffectivePolicy& policy, Statistic statistic) {
  Listings listings;
  for (const Side side : both_sides) {
    files[side].benchmarks.append_range(files[side].unmeasured);
  }
  for (const Side side : both_sides) {
    add_lost(files[side], files[other(side)]);
    for (const auto& saved : files[side].benchmarks) {
      listings[side].push_back({.fullname = saved.fullname});
    }
  }
  const auto matches = match_benchmarks(listings, selection, policy);
  const auto common = std::ranges::find_if(
      matches, [](const Match& match) { return match.selected && match.on_both(); });
  if (common == matches.end()) {
    throw nothing_in_common(files, std::ranges::none_of(matches, &Match::selected));
  }
  const auto& base = files.base.benchmarks[common->position.base];
  const auto& head = files.head.benchmarks[common->position.head];
  model::Comparison comparison{.label = {.base = files.base.name, .head = files.head.name},
                               .sha = {.base = files.base.commit_id, .head = files.head.commit_id},
                               .device = head.device.value_or("cpu"),
                               .hardware = head.hardware,
                               .paired = false};
  for (const auto& match : matches | std::views::filter(&Match::in_shard)) {
    comparison.rows.push_back(judge_saved(match, files, policy.used.memory, statistic));
  }
  const auto warn_if_different = [&](const char* what, const auto& before, const auto& after) {
    if (before && after && before != after) {
      comparison.warnings.push_back(fmt::format(
          "the files come from different {}: base from {}, head from {}", what, *before, *after));
    }
  };
  warn_if_different("processors", files.base.processor, files.head.processor);
  warn_if_different("interpreters", files.base.interpreter, files.head.interpreter);
  warn_if_different("build types", files.base.build_type, files.head.build_type);
  warn_if_different("GPU drivers", base.hardware.driver, head.hardware.driver);
  if (statistic == Statistic::median) {
    comparison.warnings.emplace_back(
        "the rates are those of the median round, which does not count occasional stalls");
  }
  return with_policy(std::move(comparison), matches, selection.shard, policy);
}

}  // namespace rlbench::verdict

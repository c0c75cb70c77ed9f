#include "lib/verdict/measured.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "lib/model/pass_fail.hpp"
#include "lib/stats/estimator.hpp"
#include "lib/stats/memory.hpp"
#include "lib/stats/parallelism.hpp"
#include "lib/verdict/memory.hpp"
#include "lib/verdict/results.hpp"
#include "lib/verdict/row.hpp"

namespace rlbench::verdict {
namespace {

// A row names no more of the changes that reach it.
constexpr std::size_t most_changes = 50;

SideFigures measured_figures(const model::BenchmarkSamples& samples, Side side) {
  const auto listed = samples.listed[side].value_or(model::Benchmark{});
  SideFigures figures{.name = listed.name,
                      .fullname = listed.fullname,
                      .inputs = listed.inputs,
                      .stopped = samples.stopped[side]};
  if (const auto result = result_of(samples, side)) {
    figures.ops = 1 / stats::mean(result->data);
    figures.timing = stats::timing_of(result->data, result->iterations);
    // A pair whose units clash ends the measuring, so it is the last.
    const auto& last = samples.unreached ? *samples.unreached : samples.pairs.back().sides[side];
    figures.items = last.items;
    figures.item_unit = last.item_unit;
  }
  return figures;
}

/// Base's rate as the pairs put it beside head's, so that a row's three figures agree. The mean of
/// base's own rounds would also hold the disturbances that the estimate leaves out.
double base_ops_of(const model::Row& row) {
  const double work = row.per_item ? row.items.head.value_or(1) / row.items.base.value_or(1) : 1;
  return row.ops.head.value_or(0) * work / (1 + (row.change_pct.value_or(0) / 100));
}

/// What a side's first call typically takes beyond a later one.
std::optional<double> first_call_cost(std::span<const model::PairSamples> pairs, Side side) {
  std::vector<double> costs;
  for (const auto& pair : pairs) {
    if (const auto cost = stats::first_call_cost(pair, side); cost && pair.both_ran()) {
      costs.push_back(*cost);
    }
  }
  return costs.empty() ? std::nullopt : std::optional(stats::median(costs));
}

}  // namespace

std::optional<std::string> first_call_warning(const model::BenchmarkSamples& samples) {
  const auto base = first_call_cost(samples.pairs, Side::base);
  const auto head = first_call_cost(samples.pairs, Side::head);
  if (!base || !head || !stats::first_call_grew(*base, *head, samples.pairs.front())) {
    return std::nullopt;
  }
  return fmt::format(
      "its first call, which is not judged, takes {:.2f} s more than later ones on head, and "
      "{:.2f} s more on base",
      *head, *base);
}

model::Row judge_samples(const model::BenchmarkSamples& samples, const stats::RuleParameters& rule,
                         const model::MemoryLimit& memory, model::StopReason stop) {
  Match match{.rule = rule};
  Sides<SideFigures> figures;
  for (const Side side : both_sides) {
    match.fullname[side] = samples.listed[side].value_or(model::Benchmark{}).fullname;
    figures[side] = measured_figures(samples, side);
  }
  // A pair whose figures clash ends the measuring, so it is the last.
  auto row = classify(
      match, figures,
      samples.pairs.empty() ? std::nullopt : stats::why_figures_clash(samples.pairs.back()));
  row.reached_because = samples.reached_because;
  const auto log_ratios = stats::log_ratios(samples);
  if (row.verdict != model::Verdict::inconclusive) {
    row.looks_worse = row.failed.base && !log_ratios.empty() &&
                      stats::to_percent(stats::mean(log_ratios)) < -rule.threshold_pct;
    return row;
  }
  if (samples.unreached) {
    row.verdict = model::Verdict::ok;
    row.reached = false;
    return row;
  }
  const auto decided = stats::judge(samples, rule);
  if (!log_ratios.empty()) {
    const auto judgement = decided ? *decided : stats::undecided(log_ratios, rule);
    row.verdict = judgement.verdict;
    row.change_pct = judgement.change_pct;
    row.interval_pct = judgement.interval_pct;
    row.pairs_needed = judgement.pairs_needed;
    std::ranges::transform(log_ratios, std::back_inserter(row.pair_changes_pct), stats::to_percent);
    row.per_item = std::ranges::any_of(samples.pairs,
                                       [](const auto& pair) { return stats::work_changed(pair); });
    row.ops.base = base_ops_of(row);
    row.memory = judge_memory(samples.pairs, memory);
    row.looks_worse = row.memory->verdict != model::Verdict::regression &&
                      stats::memory_looks_worse(samples.pairs, memory);
    judge_results(samples, row);
  }
  if (regressed(row)) {
    row.changes.assign_range(samples.changes | std::views::take(most_changes));
  }
  row.cut_off = !decided;
  if (const auto loss = stats::lost_parallelism(samples.pairs, rule.threshold_pct);
      row.verdict != model::Verdict::regression && loss != stats::HiddenLoss::none) {
    row.looks_worse = row.looks_worse || loss == stats::HiddenLoss::likely;
    row.verdict = model::Verdict::inconclusive;
    row.pairs_needed.reset();
    row.reason =
        "the machine had no free cores for base's threads, so a loss of parallelism would not "
        "show; measure on a quieter one";
  } else if (!decided) {
    row.reason =
        stop == model::StopReason::interrupted ? "the run was interrupted" : "the --budget ran out";
  } else if (row.verdict == model::Verdict::inconclusive) {
    row.reason = "the noise is too large to place it on either side of the threshold";
  }
  if (row.verdict == model::Verdict::inconclusive && stop != model::StopReason::interrupted &&
      std::ranges::any_of(samples.pairs, &model::PairSamples::threads_overlap)) {
    row.reason = row.reason.value_or("") +
                 ". Its threads make it noisy: if they are a library's pool, add the line "
                 "`threads = 1` to its [[suite]]";
  }
  return row;
}

std::optional<model::Measured> result_of(const model::BenchmarkSamples& samples, Side side) {
  const auto& listed = samples.listed[side];
  std::vector<model::PairSamples> rough;
  if (const auto& figure = samples.unreached) {
    rough.push_back({.sides = {.base = *figure, .head = *figure}});
  }
  const auto& pairs = rough.empty() ? samples.pairs : rough;
  if (!listed || samples.stopped[side] || pairs.empty()) {
    return std::nullopt;
  }
  const auto& first = pairs.front().sides[side];
  model::Measured result{.group = first.metadata.group ? first.metadata.group : listed->group,
                         .name = listed->name,
                         .fullname = listed->fullname,
                         .param = listed->param,
                         .iterations = first.iterations,
                         .items = first.items,
                         .item_unit = first.item_unit,
                         .peak_rss_bytes = typical_peak(pairs, side),
                         .peak_device_bytes = typical_device_peak(pairs, side),
                         .params = first.metadata.params,
                         .extra_info = first.metadata.extra_info};
  for (const auto& pair : pairs) {
    for (const auto& round : pair.sides[side].rounds) {
      result.data.push_back(stats::net_seconds(round, pair.parallel) /
                            static_cast<double>(pair.sides[side].iterations));
    }
  }
  return result;
}

}  // namespace rlbench::verdict

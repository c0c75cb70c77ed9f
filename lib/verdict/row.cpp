#include "lib/verdict/row.hpp"

#include <fmt/format.h>

#include "lib/stats/estimator.hpp"

namespace rlbench::verdict {
namespace {

using model::Verdict;

/// Fills in the reason when a side has no figures. Head's failure is the one that matters most.
void describe_stops(const Sides<SideFigures>& figures, model::Row& row) {
  for (const Side side : both_sides) {
    const auto& stopped = figures[side].stopped;
    if (stopped && stopped->failed) {
      row.failed[side] = true;
      row.reason = stopped->reason;
      row.output = stopped->output.empty() ? std::nullopt : std::optional(stopped->output);
    } else if (stopped && !row.failed.base) {
      row.reason = fmt::format("skipped on {}: {}", row.reason ? "both sides" : name_of(side),
                               stopped->reason);
    }
  }
}

}  // namespace

model::Row classify(const Match& match, const Sides<SideFigures>& figures,
                    const std::optional<std::string>& obstacle) {
  const auto& [base, head] = figures;
  model::Row row{.name = match.on(Side::head) ? head.name : base.name,
                 .fullname = match.name(),
                 .ops = {.base = base.ops, .head = head.ops},
                 .head_timing = head.timing,
                 .threshold_pct = match.rule.threshold_pct,
                 .items = {.base = base.items, .head = head.items},
                 .item_unit = head.item_unit ? head.item_unit : base.item_unit};
  if (match.on(Side::base) && match.fullname.base != row.fullname) {
    row.renamed_from = match.fullname.base;
  }
  describe_stops(figures, row);
  if (!match.on(Side::head)) {
    row.verdict = Verdict::removed;
    row.failed = {};
  } else if (row.failed.base || row.failed.head) {
    row.verdict = Verdict::failed;
    row.base_unexcused =
        !row.failed.head && (!head.ops || (base.stopped && !base.stopped->excusable));
  } else if (!match.on(Side::base)) {
    row.verdict = Verdict::added;
  } else if (row.reason || obstacle) {
    row.verdict = Verdict::incomparable;
    row.reason = row.reason ? row.reason : obstacle;
  } else if (stats::units_clash(base, head)) {
    row.verdict = Verdict::incomparable;
    row.reason = fmt::format("the work per call changed from {} {} to {} {}",
                             base.items.value_or(0), base.item_unit.value_or("items"),
                             head.items.value_or(0), head.item_unit.value_or("items"));
  } else if (stats::inputs_changed(base, head) && !stats::work_changed(base, head)) {
    row.verdict = Verdict::incomparable;
    row.reason = fmt::format("its parameters changed from {} to {}", base.inputs.value_or(""),
                             head.inputs.value_or(""));
  }
  return row;
}

}  // namespace rlbench::verdict

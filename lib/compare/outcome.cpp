#include "lib/compare/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "lib/compare/estimator.hpp"
#include "lib/compare/gate.hpp"
#include "lib/results/statistics.hpp"

namespace rlbench::compare {
namespace {

std::optional<results::Measured> result_of(const Trial& trial, Side side) {
  const auto& entrant = trial.entrants()[side];
  if (!entrant || trial.dropouts()[side] || trial.pairs().empty()) {
    return std::nullopt;
  }
  const auto& benchmark = entrant->benchmark;
  const auto& first = trial.pairs().front().sides[side];
  results::Measured result{.group = first.findings.group ? first.findings.group : benchmark.group,
                           .name = benchmark.name,
                           .fullname = benchmark.fullname,
                           .param = benchmark.param,
                           .iterations = first.iterations,
                           .items = first.items,
                           .item_unit = first.item_unit,
                           .peak_rss_bytes = typical_peak(trial.pairs(), side),
                           .params = first.findings.params,
                           .extra_info = first.findings.extra_info};
  for (const auto& pair : trial.pairs()) {
    const auto& samples = pair.sides[side];
    for (const auto& round : samples.rounds) {
      result.data.push_back(net_seconds(round, pair.parallel) /
                            static_cast<double>(samples.iterations));
    }
  }
  return result;
}

results::Timing timing_of(const results::Measured& result) {
  const auto stats = results::statistics(result.data);
  return {.min = stats.min,
          .max = stats.max,
          .mean = stats.mean,
          .median = stats.median,
          .stddev = stats.stddev,
          .rounds = static_cast<double>(stats.rounds),
          .iterations = static_cast<double>(result.iterations)};
}

void describe_sides(const Trial& trial, Row& row) {
  for (const Side side : both_sides) {
    if (const auto result = result_of(trial, side)) {
      row.ops[side] = static_cast<double>(result->data.size()) /
                      std::reduce(result->data.begin(), result->data.end());
      if (side == Side::head) {
        row.head_timing = timing_of(*result);
      }
      row.items[side] = result->items;
      row.item_unit = result->item_unit ? result->item_unit : row.item_unit;
    }
  }
  const auto& base = trial.entrants().base;
  if (base && base->benchmark.fullname != row.fullname) {
    row.renamed_from = base->benchmark.fullname;
  }
}

/// Fills in the reason when a side dropped out. Head's failure is the one that matters most.
void describe_dropouts(const Trial& trial, Row& row) {
  for (const Side side : both_sides) {
    const auto& dropout = trial.dropouts()[side];
    if (dropout && dropout->failure) {
      row.failed[side] = true;
      row.reason = dropout->what();
      const auto output = dropout->failure->output();
      row.output = output.empty() ? std::nullopt : std::optional(output);
    } else if (dropout && !row.failed.base) {
      row.reason = fmt::format("skipped on {}: {}", row.reason ? "both sides" : name_of(side),
                               dropout->what());
    }
  }
}

std::optional<bool> results_changed(std::span<const PairSamples> pairs) {
  std::optional<bool> changed;
  for (const auto& pair : pairs) {
    const auto& [base, head] = pair.sides;
    if (base.digest && head.digest && !work_changed(pair)) {
      changed = changed.value_or(false) || base.digest != head.digest;
    }
  }
  return changed;
}

void describe_pairs(const Trial& trial, const MemoryGate& memory_gate, Row& row) {
  const auto judgement = trial.judgement().value_or(undecided(trial.log_ratios(), trial.gate()));
  row.verdict = judgement.verdict;
  row.change_pct = judgement.change_pct;
  row.interval_pct = judgement.interval_pct;
  row.pairs_needed = judgement.pairs_needed;
  for (const double value : trial.log_ratios()) {
    row.pair_changes_pct.push_back(to_percent(value));
  }
  row.per_item = std::ranges::any_of(trial.pairs(), work_changed);
  row.memory = judge_memory(trial.pairs(), memory_gate);
  row.results_changed = results_changed(trial.pairs());
}

const char* why_inconclusive(const Trial& trial, Ending ending) {
  if (trial.pairs_left() == 0) {
    return "the noise is too large to place it on either side of the threshold";
  }
  return ending == Ending::interrupted ? "the run was interrupted" : "the --budget ran out";
}

}  // namespace

Row row_of(const Trial& trial, const MemoryGate& memory_gate, Ending ending) {
  Row row{.name = trial.benchmark().name,
          .fullname = trial.benchmark().fullname,
          .threshold_pct = trial.gate().threshold_pct};
  describe_sides(trial, row);
  describe_dropouts(trial, row);
  if (!trial.entrants().head) {
    row.verdict = Verdict::removed;
    row.failed = {};
  } else if (row.failed.base || row.failed.head) {
    row.verdict = Verdict::failed;
  } else if (!trial.entrants().base) {
    row.verdict = Verdict::added;
  } else if (row.reason) {
    row.verdict = Verdict::incomparable;
  } else if (trial.units_clash()) {
    const auto& [base, head] = trial.pairs().back().sides;
    row.verdict = Verdict::incomparable;
    row.reason = fmt::format("the work per call went from {:g} {} to {:g} {}",
                             base.items.value_or(0), base.item_unit.value_or("items"),
                             head.items.value_or(0), head.item_unit.value_or("items"));
  } else {
    if (!trial.log_ratios().empty()) {
      describe_pairs(trial, memory_gate, row);
    }
    if (row.verdict == Verdict::inconclusive) {
      row.reason = why_inconclusive(trial, ending);
    }
  }
  return row;
}

std::vector<results::Measured> results_of(std::span<const Trial> trials, Side side,
                                          const devices::Assignment& assignment) {
  std::vector<results::Measured> results;
  for (const auto& trial : trials) {
    if (auto result = result_of(trial, side)) {
      result->device = assignment.kind();
      result->hardware = hardware_of(assignment);
      result->peak_device_bytes = typical_device_peak(trial.pairs(), side);
      results.push_back(*std::move(result));
    }
  }
  return results;
}

results::Hardware hardware_of(const devices::Assignment& assignment) {
  return {.gpu = assignment.gpu, .driver = assignment.driver, .placement = assignment.placement()};
}

}  // namespace rlbench::compare

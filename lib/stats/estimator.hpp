#pragma once

// In: the rounds of a pair. Out: one number for the pair, from which rule.hpp decides. Everything
// in this folder is a pure function, so recordings and simulations can stand in for measuring.

#include <optional>
#include <span>
#include <vector>

#include "lib/model/samples.hpp"
#include "lib/stats/summary.hpp"

namespace rlbench::stats {

/// A round's wall time, less the time that other programs kept it off its core. That can be told
/// only when one thread runs at a time; a parallel round keeps its wall time.
[[nodiscard]] double net_seconds(const model::Round& round, bool parallel);

/// The net seconds of all of a side's rounds.
[[nodiscard]] double net_seconds(const model::SideSamples& side, bool parallel);

/// Whether two sides, measured or saved, say that they do different amounts of work in a call.
template <typename Work>
[[nodiscard]] bool work_changed(const Work& base, const Work& head) {
  return base.items && head.items && base.items != head.items;
}
[[nodiscard]] bool work_changed(const model::PairSamples& pair);

/// Whether a benchmark kept its name but got other inputs.
template <typename Listed>
[[nodiscard]] bool inputs_changed(const Listed& base, const Listed& head) {
  return base.fullname == head.fullname && base.inputs && head.inputs && base.inputs != head.inputs;
}

/// Whether the work changed in such a way that one side's cannot be scaled to the other's.
template <typename Work>
[[nodiscard]] bool units_clash(const Work& base, const Work& head) {
  return work_changed(base, head) &&
         (base.item_unit != head.item_unit || !is_usable(base.items.value_or(0)) ||
          !is_usable(head.items.value_or(0)));
}

/// Why the sides' figures in this pair stand for different things, if they do.
[[nodiscard]] std::optional<std::string> why_figures_clash(const model::PairSamples& pair);

/// Whether other programs took next to nothing from two adjacent rounds of threads.
[[nodiscard]] bool both_calm(const model::Round& base, const model::Round& head, int cores);

/// The pair's evidence: log(head ops / base ops), per item when the work changed.
[[nodiscard]] double log_ratio(const model::PairSamples& pair);

/// The standard error of a pair's log ratio that is due to the scatter of its rounds.
[[nodiscard]] double error_within(const model::SideSamples& base, const model::SideSamples& head,
                                  bool parallel);

/// The standard deviation of pairs beyond what the scatter of their rounds explains; 0 from too
/// few.
[[nodiscard]] double bias_of_processes(std::span<const model::PairSamples> pairs);

/// How far a long pair's totals differ from its typical early rounds: what a short pair would miss
/// of a stall, or of a side that gets slower as it runs.
[[nodiscard]] double late_effect(const model::PairSamples& pair);

/// What a side's first call took beyond a later one; nothing unless it was a warm-up.
[[nodiscard]] std::optional<double> first_call_cost(const model::PairSamples& pair, Side side);

/// Whether head's first call costs so much more than base's that the report should say so.
[[nodiscard]] bool first_call_grew(double base_cost, double head_cost,
                                   const model::PairSamples& pair);

/// The log ratio of each pair in which both sides ran.
[[nodiscard]] std::vector<double> log_ratios(const model::BenchmarkSamples& samples);

/// Converts between a log ratio and a change in percent.
[[nodiscard]] double to_percent(double log_ratio);
[[nodiscard]] double from_percent(double change_pct);

}  // namespace rlbench::stats

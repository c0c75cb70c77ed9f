#include "lib/verdict/results.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/stats/results.hpp"
#include "lib/stats/summary.hpp"

namespace rlbench::verdict {
namespace {

// A condition has moved if its sides differ by more than this share of the larger.
constexpr double notable_move = 0.02;

std::optional<model::FirstDifference> first_difference(const model::Trajectory& base,
                                                       const model::Trajectory& head) {
  if (base.fields.empty() || base.fields != head.fields || base.hashes == head.hashes) {
    return std::nullopt;
  }
  const auto place = std::ranges::mismatch(base.hashes, head.hashes).in1 - base.hashes.begin();
  const auto width = std::ssize(base.fields);
  return model::FirstDifference{.step = place / width,
                                .field = base.fields[static_cast<std::size_t>(place % width)]};
}

std::vector<model::MovedCondition> moved_conditions(std::span<const model::PairSamples> pairs) {
  std::map<std::string, Sides<std::vector<double>>> values;
  for (const auto& pair : pairs) {
    const auto& on_head = pair.sides.head.metadata.conditions;
    for (const auto& [name, on_base] : pair.sides.base.metadata.conditions) {
      if (on_head.contains(name)) {
        values[name].base.push_back(on_base);
        values[name].head.push_back(on_head.at(name));
      }
    }
  }
  std::vector<model::MovedCondition> moved;
  for (const auto& [name, sides] : values) {
    const double base = stats::mean(sides.base);
    const double head = stats::mean(sides.head);
    if (std::abs(head - base) > notable_move * std::max(std::abs(base), std::abs(head))) {
      moved.push_back({.name = name, .value = {.base = base, .head = head}});
    }
  }
  return moved;
}

}  // namespace

void judge_results(const model::BenchmarkSamples& samples, model::Row& row) {
  row.conditions = moved_conditions(samples.pairs);
  const auto* pair = stats::first_with_other_results(samples.pairs);
  if (pair == nullptr) {
    if (std::ranges::any_of(samples.pairs, stats::has_digests)) {
      row.results_changed = false;
    }
    return;
  }
  const auto& repeats = samples.repeats;
  row.unrepeatable = {.base = !repeats.base.value_or(true), .head = !repeats.head.value_or(true)};
  if (repeats.base.value_or(false) && repeats.head.value_or(false)) {
    row.results_changed = true;
    row.first_difference = first_difference(pair->sides.base.metadata.trajectory,
                                            pair->sides.head.metadata.trajectory);
  }
}

}  // namespace rlbench::verdict

#include "lib/verdict/memory.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "lib/stats/estimator.hpp"
#include "lib/stats/memory.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::verdict {
namespace {

using stats::growth_of;

double peak_of(const model::PairSamples& pair, Side side) {
  return static_cast<double>(pair.sides[side].peak_bytes);
}

using Figure = double (*)(const model::PairSamples&, Side);

std::int64_t typical(std::span<const model::PairSamples> pairs, Side side, Figure figure) {
  std::vector<double> values;
  for (const auto& pair : pairs) {
    if (!pair.sides[side].rounds.empty()) {
      values.push_back(figure(pair, side));
    }
  }
  if (values.empty()) {
    return 0;
  }
  return std::llround(stats::median(values));
}

/// Whether `larger` exceeds the other side, by the threshold and by the floor, in most pairs.
bool exceeds(std::span<const model::PairSamples> pairs, Side larger, Figure figure,
             model::MemoryLimit limit) {
  const auto count = std::ranges::count_if(pairs, [&](const model::PairSamples& pair) {
    const double base = figure(pair, Side::base);
    const double head = figure(pair, Side::head);
    return (head > base) == (larger == Side::head) && stats::beyond(limit, base, head);
  });
  return static_cast<double>(count) >= stats::memory_agreement * static_cast<double>(pairs.size());
}

}  // namespace

std::int64_t typical_peak(std::span<const model::PairSamples> pairs, Side side) {
  return typical(pairs, side, peak_of);
}

std::optional<std::int64_t> typical_device_peak(std::span<const model::PairSamples> pairs,
                                                Side side) {
  std::vector<double> peaks;
  for (const auto& pair : pairs) {
    const auto& rounds = pair.sides[side].rounds;
    if (const auto peak = rounds.empty() ? std::nullopt : rounds.back().peak_device_bytes) {
      peaks.push_back(static_cast<double>(*peak));
    }
  }
  if (peaks.empty()) {
    return std::nullopt;
  }
  return std::llround(stats::median(peaks));
}

model::MemoryRow judge_memory(std::span<const model::PairSamples> pairs,
                              const model::MemoryLimit& limit) {
  // A short pair ends before a leak has outrun the allocator's steps.
  const std::vector long_pairs(std::from_range,
                               pairs | std::views::filter(&model::PairSamples::is_long));
  model::MemoryRow row;
  for (const Side side : both_sides) {
    row.peak_bytes[side] = typical_peak(pairs, side);
    row.growth_bytes[side] = typical(long_pairs, side, growth_of);
    row.peak_device_bytes[side] = typical_device_peak(pairs, side);
  }
  // Other work needs other memory, and the peak cannot be split by item. A leak is still a leak.
  const bool same_work =
      std::ranges::none_of(pairs, [](const auto& pair) { return stats::work_changed(pair); });
  // A command can end before its memory has been seen.
  const bool peaks_seen = row.peak_bytes.base > 0 && row.peak_bytes.head > 0;
  const bool leaks = long_pairs.size() >= stats::first_look_in_passes &&
                     exceeds(long_pairs, Side::head, growth_of, stats::leak_limit(limit));
  const bool rose = exceeds(pairs, Side::head, peak_of, limit);
  if (!peaks_seen || stats::memory_needs_more_pairs(pairs, limit) ||
      (!leaks && !rose && stats::memory_looks_worse(pairs, limit))) {
    row.verdict = model::Verdict::inconclusive;
  } else if (leaks) {
    row.verdict = model::Verdict::regression;
    row.leak = true;
  } else if (rose) {
    row.verdict = same_work ? model::Verdict::regression : model::Verdict::incomparable;
  } else if (exceeds(pairs, Side::base, peak_of, limit)) {
    row.verdict = same_work ? model::Verdict::improvement : model::Verdict::incomparable;
  }
  return row;
}

}  // namespace rlbench::verdict

#include "lib/verdict/memory.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/stats/estimator.hpp"
#include "lib/stats/rule.hpp"

namespace rlbench::verdict {
namespace {

// Allocators and the kernel's counters move in steps of 128 KiB and more; a leak must outrun them.
constexpr double least_leak_mib_per_round = 1.0 / 16;
// A claim must hold in this share of the pairs, so one odd process neither makes nor hides it.
constexpr double agreement = 0.8;

double peak_of(const model::PairSamples& pair, Side side) {
  return static_cast<double>(pair.sides[side].peak_bytes);
}

/// For as many calls as a round of head makes, or a speed-up would make an old leak look new.
double growth_of(const model::PairSamples& pair, Side side) {
  return growth_per_round(pair.sides[side].private_bytes) *
         static_cast<double>(pair.sides.head.iterations) /
         static_cast<double>(pair.sides[side].iterations);
}

using Figure = double (*)(const model::PairSamples&, Side);

std::int64_t typical(std::span<const model::PairSamples> pairs, Side side, Figure figure) {
  std::vector<double> values;
  for (const auto& pair : pairs) {
    if (!pair.sides[side].rounds.empty()) {
      values.push_back(figure(pair, side));
    }
  }
  return values.empty() ? 0 : std::llround(stats::median(values));
}

/// Whether `larger` exceeds the other side, by the threshold and by the floor, in most pairs.
bool exceeds(std::span<const model::PairSamples> pairs, Side larger, Figure figure,
             config::MemoryLimit limit) {
  const auto count = std::ranges::count_if(pairs, [&](const model::PairSamples& pair) {
    const double base = figure(pair, Side::base);
    const double head = figure(pair, Side::head);
    return (head > base) == (larger == Side::head) && beyond(limit, base, head);
  });
  return static_cast<double>(count) >= agreement * static_cast<double>(pairs.size());
}

}  // namespace

bool beyond(const config::MemoryLimit& limit, double base, double head) {
  return std::abs(head - base) >
         std::max(limit.floor_mib * (1 << 20), base * limit.threshold_pct / 100);
}

double growth_per_round(std::span<const std::int64_t> private_bytes) {
  if (private_bytes.size() < 3) {
    return 0;
  }
  const auto slope = [&](std::size_t from, std::size_t to) {
    return static_cast<double>(private_bytes[to] - private_bytes[from]) /
           static_cast<double>(to - from);
  };
  const std::size_t last = private_bytes.size() - 1;
  return std::max(0.0, std::min(slope(0, last / 2), slope(last / 2, last)));
}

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
                              const config::MemoryLimit& limit) {
  model::MemoryRow row;
  for (const Side side : both_sides) {
    row.peak_bytes[side] = typical_peak(pairs, side);
    row.growth_bytes[side] = typical(pairs, side, growth_of);
    row.peak_device_bytes[side] = typical_device_peak(pairs, side);
  }
  // Other work needs other memory, and the peak cannot be split by item. A leak is still a leak.
  const bool same_work =
      std::ranges::none_of(pairs, [](const auto& pair) { return stats::work_changed(pair); });
  // A command can end before its memory has been seen.
  const bool peaks_seen = row.peak_bytes.base > 0 && row.peak_bytes.head > 0;
  const config::MemoryLimit leak_limit{.threshold_pct = limit.threshold_pct,
                                       .floor_mib = least_leak_mib_per_round};
  if (pairs.size() < stats::checkpoints.front() || !peaks_seen) {
    row.verdict = model::Verdict::inconclusive;
  } else if (exceeds(pairs, Side::head, growth_of, leak_limit)) {
    row.verdict = model::Verdict::regression;
    row.leak = true;
  } else if (exceeds(pairs, Side::head, peak_of, limit)) {
    row.verdict = same_work ? model::Verdict::regression : model::Verdict::incomparable;
  } else if (exceeds(pairs, Side::base, peak_of, limit)) {
    row.verdict = same_work ? model::Verdict::improvement : model::Verdict::incomparable;
  }
  return row;
}

}  // namespace rlbench::verdict

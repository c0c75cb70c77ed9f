#include "lib/stats/memory.hpp"

#include <algorithm>
#include <cmath>

#include "lib/stats/rule.hpp"

namespace rlbench::stats {
namespace {

// Allocators and the kernel's counters move in steps of 128 KiB and more; a leak must outrun them.
constexpr double least_leak_mib_per_round = 1.0 / 16;

}  // namespace

bool beyond(const model::MemoryLimit& limit, double base, double head) {
  return std::abs(head - base) >
         std::max(limit.floor_mib * (1 << 20), base * limit.threshold_pct / 100);
}

model::MemoryLimit leak_limit(const model::MemoryLimit& limit) {
  return {.threshold_pct = limit.threshold_pct, .floor_mib = least_leak_mib_per_round};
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

double growth_of(const model::PairSamples& pair, Side side) {
  return growth_per_round(pair.sides[side].private_bytes) *
         static_cast<double>(pair.sides.head.iterations) /
         static_cast<double>(pair.sides[side].iterations);
}

bool memory_differs(const model::PairSamples& pair, const model::MemoryLimit& limit) {
  const auto& [base, head] = pair.sides;
  const double base_growth = growth_of(pair, Side::base);
  const double head_growth = growth_of(pair, Side::head);
  return beyond(limit, static_cast<double>(base.peak_bytes),
                static_cast<double>(head.peak_bytes)) ||
         (pair.is_long && head_growth > base_growth &&
          beyond(leak_limit(limit), base_growth, head_growth));
}

bool memory_needs_more_pairs(std::span<const model::PairSamples> pairs,
                             const model::MemoryLimit& limit) {
  // A claim needs four pairs out of five.
  const auto alike =
      std::ranges::count_if(pairs, [&](const auto& pair) { return !memory_differs(pair, limit); });
  return pairs.size() < first_look_in_passes || (pairs.size() < checkpoints.front() && alike < 2);
}

}  // namespace rlbench::stats

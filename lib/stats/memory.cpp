#include "lib/stats/memory.hpp"

#include <algorithm>
#include <cmath>

#include "lib/stats/rule.hpp"

namespace rlbench::stats {
namespace {

// Allocators and the kernel's counters move in steps of 128 KiB and more; a leak must outrun them.
constexpr double least_leak_mib_per_round = 1.0 / 16;

// Memory that looks worse, in too few pairs for a claim, is measured for up to this many.
constexpr std::size_t most_memory_pairs = 20;

bool leaks(const model::PairSamples& pair, const model::MemoryLimit& limit) {
  const double base = growth_of(pair, Side::base);
  const double head = growth_of(pair, Side::head);
  return pair.is_long && head > base && beyond(leak_limit(limit), base, head);
}

/// The share of the pairs with a higher peak on head, or of the long ones with a leak if it is
/// more.
double worse_share(std::span<const model::PairSamples> pairs, const model::MemoryLimit& limit) {
  const auto count = [&](auto holds) {
    return static_cast<double>(std::ranges::count_if(pairs, holds));
  };
  const double higher = count([&](const model::PairSamples& pair) {
    const auto base = static_cast<double>(pair.sides.base.peak_bytes);
    const auto head = static_cast<double>(pair.sides.head.peak_bytes);
    return base > 0 && head > base && beyond(limit, base, head);
  });
  return std::max(higher / std::max(1.0, static_cast<double>(pairs.size())),
                  count([&](const auto& pair) { return leaks(pair, limit); }) /
                      std::max(1.0, count(&model::PairSamples::is_long)));
}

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
  return beyond(limit, static_cast<double>(base.peak_bytes),
                static_cast<double>(head.peak_bytes)) ||
         leaks(pair, limit);
}

bool memory_looks_worse(std::span<const model::PairSamples> pairs,
                        const model::MemoryLimit& limit) {
  return worse_share(pairs, limit) > 0.5;
}

bool memory_needs_more_pairs(std::span<const model::PairSamples> pairs,
                             const model::MemoryLimit& limit) {
  // A claim needs four pairs out of five.
  const auto alike =
      std::ranges::count_if(pairs, [&](const auto& pair) { return !memory_differs(pair, limit); });
  return pairs.size() < first_look_in_passes || (pairs.size() < checkpoints.front() && alike < 2) ||
         (pairs.size() < most_memory_pairs && memory_looks_worse(pairs, limit) &&
          worse_share(pairs, limit) < memory_agreement);
}

}  // namespace rlbench::stats

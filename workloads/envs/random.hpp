#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace rlbench::envs {

/// The SplitMix64 generator. Unlike <random>'s distributions, its draws are the same under every
/// standard library, so a new compiler does not change what a benchmark computes.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t bits() {
    state_ += 0x9e3779b97f4a7c15U;
    std::uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  double uniform(double low, double high) {
    return low + ((high - low) * (static_cast<double>(bits() >> 11U) * 0x1p-53));
  }

  /// Draws from the standard normal distribution, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
    return radius * std::cos(uniform(0, 2 * std::numbers::pi));
  }

 private:
  std::uint64_t state_;
};

/// Derives the next seed of a series. The result is not among the draws of `Random(seed)`.
[[nodiscard]] inline std::uint64_t next_seed(std::uint64_t seed) { return Random(~seed).bits(); }

}  // namespace rlbench::envs

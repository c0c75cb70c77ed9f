#pragma once

// dm_control's reward shaping. Each function is 1 at a `miss` of 0, and falls as the miss grows.
// A miss is the distance from the target, in units of a margin.

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rlbench::envs::shaping {

[[nodiscard]] inline double miss_below(double value, double target, double margin) {
  return std::max(0.0, target - value) / margin;
}

/// A bell curve that is 0.1 at the margin.
[[nodiscard]] inline double gaussian(double miss) {
  return std::exp(-std::numbers::ln10 * miss * miss);
}

[[nodiscard]] inline double linear(double miss, double at_margin) {
  return std::max(0.0, 1 - (miss * (1 - at_margin)));
}

/// A parabola that is 0 from the margin on.
[[nodiscard]] inline double quadratic(double miss) { return std::max(0.0, 1 - (miss * miss)); }

}  // namespace rlbench::envs::shaping

#pragma once

#include <span>

namespace rlbench::replay {

/// Raises each value, none of them negative or NaN, to a finite `exponent`. The result is within
/// one unit in the last place and, unlike the C library's, the same on every processor.
void raise_to(std::span<float> values, double exponent);

/// Raises each value to `exponent` with std::pow.
void raise_to(std::span<double> values, double exponent);

}  // namespace rlbench::replay

#include "workloads/replay/power.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>

namespace rlbench::replay {
namespace {

// Both functions work in double precision to about 1e-10, without branches or tables, so that loops
// over them are vectorised.

constexpr unsigned fraction_width = 52;
constexpr std::uint64_t exponent_bias = 1023;
constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }
constexpr double from_bits(std::uint64_t value) { return std::bit_cast<double>(value); }

/// For a positive, normal `x`.
double logarithm(double x) {
  // x = m 2^e with m between 1/√2 and √2, where ln m = 2 artanh((m − 1) / (m + 1)) converges fast.
  constexpr std::uint64_t lowest = bits(std::numbers::sqrt2 / 2);
  constexpr std::uint64_t fraction_mask = (std::uint64_t{1} << fraction_width) - 1;
  const std::uint64_t shifted = bits(x) + (bits(1.0) - lowest);
  const double e = from_bits(bits(0x1p52) | (shifted >> fraction_width)) - (0x1p52 + exponent_bias);
  const double m = from_bits((shifted & fraction_mask) + lowest);
  const double s = (m - 1) / (m + 1);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double series =
      (2 + (s2 * (2.0 / 3))) +
      (s4 * ((2.0 / 5) + (s2 * (2.0 / 7)) + (s4 * ((2.0 / 9) + (s2 * (2.0 / 11))))));
  return (e * std::numbers::ln2) + (s * series);
}

/// For an `x` between −700 and 700.
double exponential(double x) {
  // x = k ln 2 + f with k whole. Adding the constant rounds k into the lowest bits.
  constexpr double rounder = 0x1.8p52;
  const double rounded = (x * std::numbers::log2e) + rounder;
  const double f = x - ((rounded - rounder) * std::numbers::ln2);
  const double f2 = f * f;
  const double f4 = f2 * f2;
  const double low = (1 + f) + (f2 * ((1.0 / 2) + (f * (1.0 / 6))));
  const double high = (1.0 / 24) + (f * (1.0 / 120)) + (f2 * ((1.0 / 720) + (f * (1.0 / 5040))));
  const double series = low + (f4 * (high + (f4 * (1.0 / 40320))));
  return series * from_bits((bits(rounded) + exponent_bias) << fraction_width);
}

}  // namespace

void raise_to(std::span<float> values, double exponent) {
  if (exponent == 1) {
    return;
  }
  // Beyond e^±120, every float is zero or infinite.
  constexpr double reach = 120;
  const auto at_zero = static_cast<float>(std::pow(0.0, exponent));
  const auto at_infinity = static_cast<float>(std::pow(infinity, exponent));
  // Two short loops keep more values in flight than one long one.
  std::array<double, 128> logs{};
  for (std::size_t first = 0; first < values.size(); first += logs.size()) {
    const auto block = values.subspan(first, std::min(logs.size(), values.size() - first));
    for (std::size_t i = 0; i < block.size(); ++i) {
      logs[i] = std::min(std::max(exponent * logarithm(block[i]), -reach), reach);
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      const auto regular = static_cast<float>(exponential(logs[i]));
      const float unless_zero =
          block[i] > std::numeric_limits<float>::max() ? at_infinity : regular;
      block[i] = block[i] == 0 ? at_zero : unless_zero;
    }
  }
}

void raise_to(std::span<double> values, double exponent) {
  if (exponent == 1) {
    return;
  }
  for (double& value : values) {
    value = std::pow(value, exponent);
  }
}

}  // namespace rlbench::replay

#include "workloads/objectives/tanh_rows.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#ifdef __x86_64__
#define RLBENCH_ALSO_FOR_AVX2 [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define RLBENCH_ALSO_FOR_AVX2
#endif

namespace rlbench::objectives {
namespace {

// Lambert's continued fraction is tanh x = x / (1 + x^2 / (3 + x^2 / (5 + ...))). With this many
// terms it is within 4e-8 up to `saturated`, where a float's tanh has become 1.
constexpr int fraction_terms = 13;
constexpr float saturated = 9;

/// Its coefficients are for the powers of x^2, from the 0th on.
using Polynomial = std::array<double, (fraction_terms / 2) + 1>;

/// Multiplies the fraction out, into a numerator (less its factor x) and a denominator.
constexpr std::array<Polynomial, 2> lambert = [] {
  Polynomial numerator{1};
  Polynomial denominator{(2 * fraction_terms) - 1};
  for (int term = fraction_terms - 1; term > 0; --term) {
    Polynomial next{};
    for (std::size_t power = 0; power < next.size(); ++power) {
      next.at(power) =
          (((2 * term) - 1) * denominator.at(power)) + (power > 0 ? numerator.at(power - 1) : 0);
    }
    numerator = denominator;
    denominator = next;
  }
  return std::array{numerator, denominator};
}();

[[gnu::always_inline]] inline float evaluate(const Polynomial& polynomial, float square) {
  float sum = 0;
#pragma GCC unroll 8
  for (std::size_t power = polynomial.size(); power-- > 0;) {
    sum = (sum * square) + static_cast<float>(polynomial.at(power) / polynomial.front());
  }
  return sum;
}

RLBENCH_ALSO_FOR_AVX2 void forward_rows(std::span<float> values, std::span<const float> bias) {
  for (std::size_t start = 0; start < values.size(); start += bias.size()) {
    const auto row = values.subspan(start, bias.size());
    for (std::size_t column = 0; column < row.size(); ++column) {
      const float x = std::clamp(row[column] + bias[column], -saturated, saturated);
      const float ratio = evaluate(lambert[0], x * x) / evaluate(lambert[1], x * x);
      row[column] = std::clamp(x * ratio, -1.0F, 1.0F);
    }
  }
}

RLBENCH_ALSO_FOR_AVX2 void backward_rows(std::span<const float> results,
                                         std::span<const float> of_results,
                                         std::span<float> of_values, std::span<double> of_bias) {
  for (std::size_t start = 0; start < results.size(); start += of_bias.size()) {
    for (std::size_t column = 0; column < of_bias.size(); ++column) {
      const float result = results[start + column];
      const float gradient = of_results[start + column] * (1 - (result * result));
      of_values[start + column] = gradient;
      of_bias[column] += static_cast<double>(gradient);
    }
  }
}

}  // namespace

// Clang lets only a function that has no earlier declaration have several versions.
void add_bias_and_tanh(std::span<float> values, std::span<const float> bias) {
  forward_rows(values, bias);
}

void tanh_gradients(std::span<const float> results, std::span<const float> of_results,
                    std::span<float> of_values, std::span<double> of_bias) {
  backward_rows(results, of_results, of_values, of_bias);
}

}  // namespace rlbench::objectives

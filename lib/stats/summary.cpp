#include "lib/stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "lib/error/error.hpp"

namespace rlbench::stats {
namespace {

double median_of(std::span<const double> sorted) {
  const auto middle = sorted.size() / 2;
  return sorted.size() % 2 == 1 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}

/// A quarter of the way from `near` to `far`.
double between(double near, double far) { return (0.75 * near) + (0.25 * far); }

std::pair<double, double> quartiles(std::span<const double> s) {
  const auto n = s.size();
  const auto k = n / 4;
  if (n == 1) {
    return {s[0], s[0]};
  }
  if (n % 2 == 0) {
    return {median_of(s.first(n / 2)), median_of(s.last(n / 2))};
  }
  if (n % 4 == 1) {
    return {between(s[k], s[k - 1]), between(s[3 * k], s[(3 * k) + 1])};
  }
  return {between(s[k], s[k + 1]), between(s[(3 * k) + 2], s[(3 * k) + 1])};
}

std::size_t count_outside(std::span<const double> data, double low, double high) {
  return static_cast<std::size_t>(
      std::ranges::count_if(data, [&](double value) { return value < low || value > high; }));
}

}  // namespace

Summary summarise(std::span<const double> data) {
  if (data.empty()) {
    throw Error("no round was measured");
  }
  if (!std::ranges::all_of(data, is_usable)) {
    throw Error("a round's time is zero, negative or not finite");
  }
  std::vector<double> sorted(data.begin(), data.end());
  std::ranges::sort(sorted);

  // Python's statistics module sums exactly. Extra precision keeps the outlier counts the same.
  const auto count = static_cast<long double>(data.size());
  long double excess = 0;
  for (const double value : sorted) {
    excess += static_cast<long double>(value) - sorted.front();
  }
  const long double mean = sorted.front() + (excess / count);
  long double squares = 0;
  for (const double value : sorted) {
    squares += (value - mean) * (value - mean);
  }

  Summary stats;
  stats.rounds = data.size();
  stats.min = sorted.front();
  stats.max = sorted.back();
  stats.mean = static_cast<double>(mean);
  stats.total = static_cast<double>(mean * count);
  stats.ops = static_cast<double>(1 / mean);
  stats.stddev = data.size() > 1 ? static_cast<double>(std::sqrt(squares / (count - 1))) : 0;
  stats.stddev_outliers = count_outside(data, stats.mean - stats.stddev, stats.mean + stats.stddev);
  stats.median = median_of(sorted);
  std::tie(stats.q1, stats.q3) = quartiles(sorted);
  stats.iqr = stats.q3 - stats.q1;

  const double low_fence = stats.q1 - (1.5 * stats.iqr);
  const double high_fence = stats.q3 + (1.5 * stats.iqr);
  const auto at_or_max = [&](auto place) { return place == sorted.end() ? stats.max : *place; };
  stats.iqr_outliers = count_outside(data, low_fence, high_fence);
  stats.ld15iqr = at_or_max(std::ranges::lower_bound(sorted, low_fence));
  stats.hd15iqr = at_or_max(std::ranges::upper_bound(sorted, high_fence));
  return stats;
}

model::Timing timing_of(std::span<const double> data, std::optional<double> iterations) {
  const auto summary = summarise(data);
  return {.min = summary.min,
          .max = summary.max,
          .mean = summary.mean,
          .median = summary.median,
          .stddev = summary.stddev,
          .rounds = static_cast<double>(summary.rounds),
          .iterations = iterations};
}

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return median_of(values);
}

double standard_deviation(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - centre) * (value - centre);
  }
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

}  // namespace rlbench::stats

#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "lib/model/results.hpp"

namespace rlbench::stats {

/// The `stats` of a pytest-benchmark file, under the names and definitions that it uses.
struct Summary {
  double min = 0;
  double max = 0;
  double mean = 0;
  double stddev = 0;
  double median = 0;
  double q1 = 0;
  double q3 = 0;
  double iqr = 0;
  /// The smallest value at or above the lower 1.5 IQR fence.
  double ld15iqr = 0;
  /// The smallest value above the upper fence, else `max`.
  double hd15iqr = 0;
  double total = 0;
  double ops = 0;
  std::size_t rounds = 0;
  std::size_t iqr_outliers = 0;
  std::size_t stddev_outliers = 0;
};

/// Positive and finite, and so is its inverse: a time, a rate or a count that can be judged.
[[nodiscard]] inline bool is_usable(double figure) { return std::isnormal(figure) && figure > 0; }

/// Summarises the seconds per iteration of each round. Throws an Error unless `data` has at least
/// one value, and all are positive and finite.
[[nodiscard]] Summary summarise(std::span<const double> data);

/// The figures of such a summary that reports show.
[[nodiscard]] model::Timing timing_of(std::span<const double> data,
                                      std::optional<double> iterations);

/// The mean and the median of one value or more, and the deviation, with n - 1, of two or more.
[[nodiscard]] double mean(std::span<const double> values);
[[nodiscard]] double median(std::vector<double> values);
[[nodiscard]] double standard_deviation(std::span<const double> values);

}  // namespace rlbench::stats

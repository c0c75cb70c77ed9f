#include "lib/bisect/measurements.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/stats/student.hpp"
#include "lib/stats/summary.hpp"

namespace rlbench::bisect {
namespace {

constexpr double alpha = 0.01;

double deviation_of(const std::vector<double>& values) {
  return values.size() < 2 ? 0 : stats::standard_deviation(values);
}

}  // namespace

Estimate Estimate::less(const Estimate& other, double weight) const {
  return {.mean = mean - (weight * other.mean),
          .margin = std::hypot(margin, weight * other.margin),
          .pairs = pairs};
}

Estimates::Estimates(const Measurements& measured) {
  double squares = 0;
  double freedom = 0;
  for (const auto& [span, values] : measured.log_ratios) {
    const double own_freedom = std::max(static_cast<double>(values.size()) - 1, 0.0);
    squares += own_freedom * std::pow(deviation_of(values), 2);
    freedom += own_freedom;
  }
  const double pooled = std::sqrt(squares / freedom);
  const double critical = stats::student_critical_value(freedom, alpha);
  for (const auto& [span, values] : measured.log_ratios) {
    if (const auto count = static_cast<double>(values.size()); count > 0) {
      // A span that met a bad spell of the machine is not vouched for by the calm ones.
      const double deviation = std::max(pooled, deviation_of(values));
      estimates_[span] = {.mean = stats::mean(values),
                          .margin = critical * deviation / std::sqrt(count),
                          .pairs = values.size()};
    }
  }
  for (const auto& [commit, other] : measured.alike) {
    estimates_[{.newer = commit}] = level(other);
  }
}

Estimate Estimates::of(Span span) const {
  if (span.older == span.newer) {
    return {.pairs = std::numeric_limits<std::size_t>::max()};
  }
  const auto found = estimates_.find(span);
  return found == estimates_.end() ? Estimate{.margin = std::numeric_limits<double>::infinity()}
                                   : found->second;
}

}  // namespace rlbench::bisect

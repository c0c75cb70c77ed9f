#pragma once

// What has been measured on a line of commits, which are numbered from 0, the good one.

#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace rlbench::bisect {

/// Two commits that are measured against each other.
struct Span {
  std::size_t older = 0;
  std::size_t newer = 0;

  auto operator<=>(const Span&) const = default;
};

struct Measurements {
  /// The number of the bad commit.
  std::size_t last = 1;
  /// log(newer ops / older ops), one value for each pair of processes.
  std::map<Span, std::vector<double>> log_ratios;
  /// Commits that the benchmark cannot tell from another, whose level they therefore have.
  std::map<std::size_t, std::size_t> alike;
  /// Commits between the ends that cannot be measured, and why.
  std::map<std::size_t, std::string> skipped;

  /// The span that is measured in the place of `span`.
  [[nodiscard]] Span standing_for(Span span) const {
    const auto found = alike.find(span.newer);
    return span.older != 0 || found == alike.end() ? span : Span{.newer = found->second};
  }
};

/// A log ratio, which is negative for a loss.
struct Estimate {
  double mean = 0;
  /// The truth lies further below the mean one time in a hundred, and as often further above.
  double margin = 0;
  std::size_t pairs = 0;

  [[nodiscard]] bool surely_below(double value) const { return mean + margin < value; }
  [[nodiscard]] bool surely_above(double value) const { return mean - margin > value; }

  /// This estimate less `weight` times an independent one.
  [[nodiscard]] Estimate less(const Estimate& other, double weight = 1) const;
};

/// Estimates that share what all spans say about the noise, so that two pairs can decide one.
class Estimates {
 public:
  /// At least one span must have two pairs.
  explicit Estimates(const Measurements& measured);

  /// A span's change: exactly 0 for a commit against itself, and of infinite margin without pairs.
  [[nodiscard]] Estimate of(Span span) const;

  /// The change from the good commit to this one.
  [[nodiscard]] Estimate level(std::size_t commit) const { return of({.newer = commit}); }

 private:
  std::map<Span, Estimate> estimates_;
};

}  // namespace rlbench::bisect

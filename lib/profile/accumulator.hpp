#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lib/model/comparison.hpp"
#include "lib/profile/trace.hpp"

namespace rlbench::profile {

/// The samples of one side of one pair.
struct SideCounts {
  Counts counts;
  /// The samples of control runs, which did only the set-up that `counts` includes.
  Counts deducted;
  /// What one sample adds to the time of a call.
  double seconds_per_call = 0;
};

/// Adds up pairs, and tells the functions that grew from those that noise moved.
class ProfileAccumulator {
 public:
  void add(const Sides<SideCounts>& pair);

  [[nodiscard]] std::size_t pairs() const { return pairs_; }

  // These need two pairs or more.

  /// Whether the functions that grew make up half of a change in ops of this size.
  [[nodiscard]] bool explains(double change_pct) const;

  /// Whether the sampled time as a whole cannot make up half of it, as when the benchmark waits.
  [[nodiscard]] bool rules_out(double change_pct) const;

  [[nodiscard]] model::Profile profile(const std::string& event) const;

 private:
  /// One function's time, summed over the pairs.
  struct FunctionTotals {
    Sides<double> seconds;
    double squared_growth = 0;
    /// The variance of the growth, if samples fell at random.
    double variance = 0;

    void add(const FunctionTotals& pair);
    [[nodiscard]] double growth() const { return seconds.head - seconds.base; }
  };

  /// One stack's time, summed over the pairs.
  struct StackTotals {
    Sides<double> seconds;
    /// The variance that deducting the set-up adds.
    Sides<double> variance;
  };

  /// Adds one side's samples to the stacks and to `functions`. A negative weight deducts them.
  void add_counts(Side side, const Counts& counts, double weight,
                  std::map<Frame, FunctionTotals>& functions);
  /// How much of a function's growth may be noise.
  [[nodiscard]] double margin(const FunctionTotals& totals) const;
  [[nodiscard]] bool grew(const FunctionTotals& totals) const;
  [[nodiscard]] double half_of_loss(double change_pct) const;

  std::size_t pairs_ = 0;
  Sides<std::int64_t> samples_;
  FunctionTotals total_;
  std::map<Frame, FunctionTotals> functions_;
  std::map<std::vector<std::string>, StackTotals> stacks_;
};

}  // namespace rlbench::profile

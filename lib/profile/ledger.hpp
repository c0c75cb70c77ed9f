#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lib/compare/comparison.hpp"
#include "lib/profile/trace.hpp"

namespace rlbench::profile {

/// The samples of one side of one pair.
struct Tally {
  Counts counts;
  /// Those of runs that did the same set-up as `counts` holds, if it holds any.
  Counts deducted;
  /// What one sample adds to the time of a call.
  double seconds_per_call = 0;
};

/// Adds up pairs, and tells the functions that grew from those that noise moved.
class Ledger {
 public:
  void add(const compare::Sides<Tally>& pair);

  [[nodiscard]] std::size_t pairs() const { return pairs_; }

  // These need two pairs or more.

  /// Whether the functions that grew make up half of a change in ops of this size.
  [[nodiscard]] bool explains(double change_pct) const;

  /// Whether the sampled time as a whole cannot make up half of it, as when the benchmark waits.
  [[nodiscard]] bool rules_out(double change_pct) const;

  [[nodiscard]] compare::Profile profile(const std::string& event) const;

 private:
  /// Sums over the pairs.
  struct Account {
    compare::Sides<double> seconds;
    double squared_growth = 0;
    /// That of the growth, if samples fell at random.
    double variance = 0;

    void add(const Account& pair);
    [[nodiscard]] double growth() const { return seconds.head - seconds.base; }
  };

  /// Sums over the pairs.
  struct StackAccount {
    compare::Sides<double> seconds;
    /// What the deduction of set-up adds.
    compare::Sides<double> variance;
  };

  /// A negative weight deducts.
  void enter(compare::Side side, const Counts& counts, double weight,
             std::map<Frame, Account>& functions);
  /// How much of an account's growth may be noise.
  [[nodiscard]] double margin(const Account& account) const;
  [[nodiscard]] bool grew(const Account& account) const;
  [[nodiscard]] double half_of_loss(double change_pct) const;

  std::size_t pairs_ = 0;
  compare::Sides<std::int64_t> samples_;
  Account total_;
  std::map<Frame, Account> functions_;
  std::map<std::vector<std::string>, StackAccount> stacks_;
};

}  // namespace rlbench::profile

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/rlbench/subcommands.hpp"
#include "lib/compare/comparison.hpp"
#include "lib/suite/config.hpp"

namespace rlbench::cli {

/// The flags that say what passes. Bad values are refused as they are parsed.
class GateFlags {
 public:
  void declare(CLI::App& command);
  /// Only --threshold.
  void declare_threshold(CLI::App& command);

  [[nodiscard]] std::optional<double> threshold_pct() const { return threshold_pct_; }

  /// The configuration's policy, with the flags in place of what they override.
  [[nodiscard]] suite::Policy over(suite::Policy policy) const;

  /// The flags to add to these, for a checkout that has `own` to be judged by `used`.
  [[nodiscard]] std::vector<std::string> flags_for(const suite::Policy& used,
                                                   const suite::Policy& own) const;

  /// Records the gate in a comparison. `fullnames` are all that exist, selected or not.
  void apply(compare::Comparison& comparison, const suite::Policy& policy,
             std::span<const std::string> fullnames) const;

 private:
  std::optional<double> threshold_pct_;
  std::optional<double> memory_threshold_pct_;
  std::vector<suite::Pattern> accepted_;
  compare::FailOn fail_on_;
};

}  // namespace rlbench::cli

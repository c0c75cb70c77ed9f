#pragma once

// What counts as a regression, and whose word on that is taken.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/config/pattern.hpp"
#include "lib/model/comparison.hpp"
#include "lib/model/samples.hpp"

namespace rlbench::config {

struct PatternThreshold {
  Pattern pattern;
  double pct = 0;
};

/// What one rlbench.toml says about judging.
struct Policy {
  double threshold_pct = 5;
  /// The patterns in the file's order; the first that matches counts.
  std::vector<PatternThreshold> thresholds;
  model::MemoryLimit memory;
  /// Benchmarks that the change does not reach are measured too.
  bool measures_all = false;
  /// The benchmarks that any of these finds are never run.
  std::vector<Pattern> excluded;
  /// Old fullname to new fullname, or a pattern to a name that uses its groups.
  std::map<std::string, std::string> aliases;

  [[nodiscard]] double threshold_for(const std::string& fullname) const;
  [[nodiscard]] bool excludes(const std::string& fullname) const;
  /// The policy with its patterns as they select among these benchmarks.
  [[nodiscard]] Policy among(std::span<const std::string> fullnames) const;
};

/// Whether the new name of an alias uses the groups of its old one.
[[nodiscard]] bool is_pattern_alias(const std::string& new_name);

/// The function from a fullname to the one that `aliases` give it, which may be the same.
[[nodiscard]] std::function<std::string(const std::string&)> renamer(
    const std::map<std::string, std::string>& aliases);

/// What the command line says about judging.
struct PolicyFlags {
  std::optional<double> threshold_pct;
  std::optional<double> memory_threshold_pct;
  std::optional<bool> measures_all;
  std::vector<Pattern> accepted;
  model::FailOn fail_on;
};

/// The copies of rlbench.toml that a comparison can see.
struct PolicySources {
  std::optional<Policy> work_tree;
  std::optional<Sides<Policy>> sides;
  /// The copy at the tip of the branch that head is to join, which then speaks for base.
  std::optional<Policy> target;
  bool inside_actions = false;
};

/// The policy that a comparison is judged by.
struct EffectivePolicy {
  Policy used;
  /// The thresholds are base's, so a renamed benchmark has that of its old name.
  bool by_old_names = false;
  PolicyFlags flags;
  /// What each side's own copy says, where both are known.
  std::optional<Sides<Policy>> written;
  /// Every suite is listed, so a pattern that matches nothing is a mistake.
  bool sees_all_suites = true;

  /// The policy with its patterns as they select among the sides' benchmarks. Base's patterns see
  /// only base's names, so that head cannot narrow one by giving a benchmark that name.
  [[nodiscard]] EffectivePolicy among(const Sides<std::vector<std::string>>& fullnames) const;

  /// The flags to add to those given, for head's checkout to be judged by this policy.
  [[nodiscard]] std::vector<std::string> flags_to_repeat() const;
};

/// The one rule for whose thresholds count: the flags', then the work tree's, then head's. Inside
/// GitHub Actions base's take the files' place, so that a change cannot loosen its own gate.
[[nodiscard]] EffectivePolicy effective_policy(const PolicySources& sources,
                                               const PolicyFlags& flags);

}  // namespace rlbench::config

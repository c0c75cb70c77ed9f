#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/compare/trial.hpp"
#include "lib/project/lineup.hpp"
#include "lib/project/project.hpp"

namespace rlbench::project {

/// Two revisions, built, to be measured against each other.
class Duel {
 public:
  /// Base's name may be a range, "A...B" or "A..B". An empty name for head means the work tree.
  /// Both sides run the benchmarks of `benchmarks_from`, if there is one, and else each its own.
  Duel(Project& project, const compare::Sides<std::string>& names, suite::Conditions conditions,
       progress::Progress& progress, std::optional<compare::Side> benchmarks_from = {});

  /// `target` is the tip of the branch that head is to join, whose thresholds count as base's.
  Duel(Project& project, const compare::Sides<revision::Revision>& revisions,
       const std::optional<revision::Revision>& target, suite::Conditions conditions,
       progress::Progress& progress, std::optional<compare::Side> benchmarks_from = {});

  [[nodiscard]] const suite::Policy& policy() const { return policy_; }

  /// What head's own rlbench.toml says.
  [[nodiscard]] const suite::Policy& head_policy() const { return written_policies_.head; }

  /// The sides as `rlbench compare` takes them: hashes, and nothing for the work tree.
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }

  /// Of both sides, selected or not.
  [[nodiscard]] std::vector<std::string> fullnames() const;

  /// An interrupt ends the measuring early; what was finished is returned.
  [[nodiscard]] compare::Comparison measure(const Selection& selection, const suite::Policy& policy,
                                            std::optional<double> budget_seconds,
                                            progress::Progress& progress);

  // What `measure` found.
  [[nodiscard]] const std::vector<compare::Trial>& trials() const { return trials_; }
  [[nodiscard]] std::string result_file(compare::Side side) const;
  [[nodiscard]] std::string recording() const;

 private:
  suite::Conditions conditions_;
  suite::Policy policy_;
  compare::Sides<suite::Policy> written_policies_;
  compare::Sides<std::string> labels_;
  std::vector<std::string> arguments_;
  std::vector<std::string> warnings_;
  compare::Sides<Built> built_;
  std::vector<compare::Trial> trials_;
};

}  // namespace rlbench::project

#pragma once

#include <expected>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lib/project/definitions.hpp"
#include "lib/project/lineup.hpp"
#include "lib/project/project.hpp"

namespace rlbench::bisect {

/// The commits that a bisection has built, which stay in the cache while it lives.
class Builds {
 public:
  /// Builds the good commit, as base, and the bad one. Throws an Error if either fails.
  Builds(project::Project& project, const compare::Sides<revision::Revision>& ends,
         std::optional<compare::Side> benchmarks_from, suite::Conditions conditions,
         progress::Progress& progress);

  [[nodiscard]] const suite::Policy& policy() const { return policy_; }
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// The ends' benchmarks.
  [[nodiscard]] std::vector<project::Match> line_up(const project::Selection& selection) const;

  /// Other commits will build the suite of this benchmark. They build no suite that nothing needs.
  void need(const project::Match& benchmark);

  /// One of the ends' benchmarks at any commit, under either of its names; or why there is none.
  [[nodiscard]] std::expected<compare::Entrant, std::string> find(const std::string& commit,
                                                                  const project::Match& benchmark);

 private:
  [[nodiscard]] project::Source with_definitions(const project::Source& source) const;
  [[nodiscard]] std::expected<project::Built, std::string> try_to_build(const std::string& commit);

  project::Project* project_;
  progress::Progress* progress_;
  suite::Conditions conditions_;
  suite::Policy policy_;
  std::optional<project::Definitions> definitions_;
  std::map<std::string, std::expected<project::Built, std::string>> built_;
  compare::Sides<std::span<const compare::Entrant>> ends_;
  std::map<const suite::Suite*, std::string> suite_names_;
  std::set<std::string> needed_suites_;
};

}  // namespace rlbench::bisect

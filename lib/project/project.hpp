#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/compare/player.hpp"
#include "lib/progress/progress.hpp"
#include "lib/results/results.hpp"
#include "lib/revision/build.hpp"
#include "lib/revision/cache.hpp"
#include "lib/revision/repository.hpp"
#include "lib/suite/config.hpp"

namespace rlbench::project {

/// A revision's files, and how to build and run them.
struct Source {
  revision::Revision revision;
  revision::Snapshot snapshot;
  suite::Config config;
  /// One for each suite.
  std::vector<revision::Recipe> recipes;
  /// Whose benchmarks have replaced its own, such as "base"; empty when nobody's have.
  std::string lender;
};

/// A built revision. Its builds stay in the cache while it lives.
struct Built {
  results::Commit commit;
  std::vector<revision::Build> builds;
  /// One for each suite of the configuration, in its order.
  std::vector<std::unique_ptr<suite::Suite>> suites;
  /// The same, with the environment that a profile needs.
  std::vector<std::unique_ptr<suite::Suite>> suites_for_perf;
  /// All its benchmarks; fullnames are unique.
  std::vector<compare::Entrant> entrants;
};

/// The repository that the current directory is in, and the cache.
class Project {
 public:
  /// `outputs` are files that this run writes, which are no part of the work tree's content.
  explicit Project(std::vector<std::filesystem::path> outputs = {});
  Project(revision::Repository repository, std::vector<std::filesystem::path> outputs);

  [[nodiscard]] const revision::Repository& repository() const { return repository_; }
  [[nodiscard]] revision::Cache& cache() { return cache_; }

  /// The work tree when `name` is empty.
  [[nodiscard]] revision::Revision resolve(std::string_view name) const;

  /// A revision without a configuration uses the work tree's.
  [[nodiscard]] Source load(const revision::Revision& revision,
                            const suite::Conditions& conditions = {});

  /// `role` is "base" or "head", or empty when there is one side.
  [[nodiscard]] Built build(const Source& source, std::string_view role,
                            const suite::Conditions& conditions, progress::Progress& progress);

  /// The work tree's configuration, if it has one.
  [[nodiscard]] std::optional<suite::Config> config() const;

  /// The work tree's policy, or head's if it has none. Inside GitHub Actions the thresholds are
  /// base's, so that a pull request cannot loosen its own gate.
  [[nodiscard]] suite::Policy policy(const Source& base, const Source& head) const;

 private:
  revision::Repository repository_;
  revision::Cache cache_;
  std::vector<std::filesystem::path> outputs_;
};

/// The configuration in the work tree that the current directory is in, if there are both.
[[nodiscard]] std::optional<suite::Config> nearby_config();

}  // namespace rlbench::project

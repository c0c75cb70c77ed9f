#pragma once

// Joins git/, builds/ and suite/ for one revision. In: a Revision. Out: a LoadedRevision, with its
// files and its rlbench.toml, and from that a BuiltRevision, whose benchmarks are ready to run.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/builds/build.hpp"
#include "lib/config/config.hpp"
#include "lib/project/built_revision.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::project {

/// One [[suite]], and how to build it.
struct LoadedSuite {
  config::SuiteConfig config;
  builds::Recipe recipe;
};

/// A revision's files, and how to build, run and judge them.
struct LoadedRevision {
  git::Revision revision;
  git::Snapshot snapshot;
  config::Policy policy;
  std::vector<LoadedSuite> suites;
  /// Whose benchmarks have replaced its own, such as "base"; empty when nobody's have.
  std::string benchmarks_from;
};

struct Builds;

/// A repository and the cache, from which revisions are built for one set of devices.
class Project {
 public:
  /// `outputs` are files that this run writes, which are no part of the work tree's content.
  Project(git::Repository repository, suite::RunOptions options, progress::Progress& progress,
          std::vector<std::filesystem::path> outputs = {});

  [[nodiscard]] const git::Repository& repository() const { return repository_; }
  [[nodiscard]] cache::Cache& cache() { return cache_; }

  /// Reads a revision's files. A revision without a configuration uses the work tree's.
  [[nodiscard]] LoadedRevision load(const git::Revision& revision);

  /// Builds and lists each suite. `role` is "base" or "head", or empty when there is one side.
  [[nodiscard]] BuiltRevision build(const LoadedRevision& loaded, std::string_view role = {});

  /// As `build`, for both sides. A suite that base cannot build or list only has no benchmarks. It
  /// is among the stopped parts, unless it names a file that head adds.
  [[nodiscard]] Sides<BuiltRevision> build_both(const Sides<LoadedRevision>& sides);

  /// The seconds that `build` has spent so far on building, and on listing benchmarks.
  [[nodiscard]] double seconds_building() const { return seconds_building_; }
  [[nodiscard]] double seconds_listing() const { return seconds_listing_; }

  /// The work tree's configuration, if it has one.
  [[nodiscard]] std::optional<config::Config> config() const;

  /// The copies of rlbench.toml that a comparison of two revisions can see.
  [[nodiscard]] config::PolicySources policy_sources(const Sides<LoadedRevision>& sides,
                                                     bool inside_actions) const;

 private:
  struct OpenBuild {
    std::string snapshot_id;
    builds::Recipe recipe;
    std::string role;
    std::weak_ptr<const builds::Build> build;
  };

  [[nodiscard]] builds::Recipe recipe_for(const config::SuiteConfig& suite,
                                          const LoadedRevision& loaded, bool own_config) const;
  /// A build that this run has already, as when the revisions' files are equal, or else a new one.
  [[nodiscard]] std::shared_ptr<const builds::Build> open_build(const git::Snapshot& snapshot,
                                                                const builds::Recipe& recipe,
                                                                std::string_view role,
                                                                const std::string& label);
  [[nodiscard]] Builds build_suites(const LoadedRevision& loaded, std::string_view role,
                                    const git::Snapshot* head);
  [[nodiscard]] std::optional<Sides<BuiltRevision>> list_together(const Builds& base,
                                                                  const Builds& head);
  /// `early` holds the suites whose listing has begun, by their positions.
  [[nodiscard]] BuiltRevision list_suites(const Builds& builds,
                                          std::map<std::size_t, OpenSuite> early = {});
  [[nodiscard]] OpenSuite open_suite(const Builds& builds, std::size_t index) const;
  /// The paths of the work tree that git ignores, less those of rlbench's own.
  [[nodiscard]] std::vector<std::string> ignored_paths() const;

  git::Repository repository_;
  suite::RunOptions options_;
  progress::Progress* progress_;
  std::vector<std::filesystem::path> outputs_;
  cache::Cache cache_ = cache::Cache::open();
  std::shared_ptr<const cache::Scratch> scratch_ =
      std::make_shared<const cache::Scratch>(cache_.root() / cache::part::scratch);
  std::vector<OpenBuild> open_builds_;
  double seconds_building_ = 0;
  double seconds_listing_ = 0;
  /// The user's checkout. Revisions from a CI event may come from a mirror instead.
  std::filesystem::path work_tree_ =
      config::nearby_work_tree().value_or(std::filesystem::current_path());
};

/// The configuration in the work tree that the current directory is in, if there are both.
[[nodiscard]] std::optional<config::Config> nearby_config();

}  // namespace rlbench::project

#pragma once

#include <expected>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/project/benchmark_overlay.hpp"
#include "lib/project/project.hpp"

namespace rlbench::bisect {

/// The commits that a bisection has built, which stay in the cache while it lives.
class BuiltCommits {
 public:
  /// Builds the good commit, as base, and the bad one. Throws an Error if either fails.
  BuiltCommits(project::Project& project, const Sides<project::LoadedRevision>& ends,
               const std::string& benchmarks_from, progress::Progress& progress);

  [[nodiscard]] const Sides<project::BuiltRevision>& ends() const { return ends_; }
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Has other commits build the suite of this benchmark. They build no suite that nothing needs.
  void need(const suite::BuiltSides& benchmark);

  /// One of the ends' benchmarks at any commit, under either of its names; or why there is none.
  [[nodiscard]] std::expected<suite::BuiltBenchmark, std::string> find(
      const std::string& commit, const suite::BuiltSides& benchmark);

 private:
  [[nodiscard]] project::LoadedRevision overlaid(const project::LoadedRevision& loaded) const;
  [[nodiscard]] std::expected<std::vector<suite::BuiltBenchmark>, std::string> try_to_build(
      const std::string& commit);

  project::Project* project_;
  progress::Progress* progress_;
  std::optional<project::BenchmarkOverlay> overlay_;
  Sides<project::BuiltRevision> ends_;
  std::vector<project::BuiltRevision> between_;
  /// Each commit's benchmarks, or why it could not be built.
  std::map<std::string, std::expected<std::vector<suite::BuiltBenchmark>, std::string>> benchmarks_;
  std::set<std::string> needed_suites_;
};

}  // namespace rlbench::bisect

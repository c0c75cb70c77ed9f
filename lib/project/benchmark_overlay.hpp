#pragma once

#include <string>
#include <vector>

#include "lib/project/project.hpp"

namespace rlbench::project {

/// One revision's benchmarks, to be run on the code of others: its suites, how they are run, and
/// the files that their `benchmarks` keys name.
class BenchmarkOverlay {
 public:
  /// `role` is what messages call `source`. A suite that lacks the key there takes that of its
  /// namesake in `other`, or else in the work tree. Throws an Error when the paths cannot be told.
  BenchmarkOverlay(Project& project, LoadedRevision source, std::string role,
                   const LoadedRevision& other);

  /// The overlay that --benchmarks-from `name` asks for: a side's, by one of `roles` or as base or
  /// head, or else any revision's.
  [[nodiscard]] static BenchmarkOverlay named(Project& project, const std::string& name,
                                              const Sides<LoadedRevision>& sides,
                                              const Sides<std::string>& roles);

  /// `target` with these benchmarks. It keeps its own build commands and environments.
  [[nodiscard]] LoadedRevision apply_to(const LoadedRevision& target) const;

  /// What a report on `source` and `other` has to say.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void check_paths(const LoadedRevision& other) const;

  cache::Cache* cache_;
  LoadedRevision source_;
  std::string role_;
  std::vector<std::string> paths_;
  std::vector<std::string> warnings_;
};

}  // namespace rlbench::project

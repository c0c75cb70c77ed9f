#pragma once

#include <string>
#include <vector>

#include "lib/project/project.hpp"

namespace rlbench::project {

/// One revision's benchmarks, to be run on the code of others: its suites, how they are run, and
/// the files that their `benchmarks` keys name.
class Definitions {
 public:
  /// `role` is what messages call the lender. A suite that lacks the key there takes that of its
  /// namesake in `other`, or else in the work tree. Throws an Error when the paths cannot be told.
  Definitions(Project& project, Source lender, std::string role, const Source& other);

  /// It keeps its own build commands and environments, for the suites that it has.
  [[nodiscard]] Source lent_to(const Source& borrower) const;

  /// What a report on the lender and `other` has to say.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void check_paths(const Source& other) const;

  revision::Cache* cache_;
  Source lender_;
  std::string role_;
  std::vector<std::string> paths_;
  std::vector<std::string> warnings_;
};

}  // namespace rlbench::project

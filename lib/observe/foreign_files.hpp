#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/builds/build.hpp"
#include "lib/observe/audit.hpp"
#include "lib/observe/observation.hpp"
#include "lib/observe/revisions.hpp"

namespace rlbench::observe {

/// Finds, among the files that one side used, those of the project that are not the revision's own.
class ForeignFileFinder {
 public:
  ForeignFileFinder(const Revisions& revisions, Side side);

  [[nodiscard]] std::vector<ForeignFile> find_in(const Activity& activity);

 private:
  [[nodiscard]] std::optional<ForeignFile> classify(const std::string& path, const PathUse& use,
                                                    const Activity& activity);
  [[nodiscard]] std::optional<ForeignFile> in_other_build(const std::string& path) const;
  [[nodiscard]] std::optional<ForeignFile> in_work_tree(const std::string& path,
                                                        const std::string& relative,
                                                        const PathUse& use) const;
  [[nodiscard]] std::optional<ForeignFile> among_packages(const std::string& path);
  [[nodiscard]] bool another_build_wrote(const std::string& path, const PathUse& use) const;
  [[nodiscard]] bool is_installed_program(const std::filesystem::path& file) const;
  /// The changed file or the product that `path` takes the place of.
  [[nodiscard]] std::optional<std::string> replaced_by(const std::string& path, const PathUse& use,
                                                       const Activity& activity);
  [[nodiscard]] const std::multimap<std::string, std::filesystem::path>& programs();

  const Revisions* revisions_;
  Side side_;
  const suite::Origin* origin_;
  std::vector<builds::BuildTime> build_times_;
  /// The changed files, by their names less the extension.
  std::multimap<std::string, std::string> changed_by_stem_;
  /// The programs and libraries that the build made, by their names.
  std::optional<std::multimap<std::string, std::filesystem::path>> programs_;
  /// The top-level Python packages that the side has loaded from its revision.
  std::set<std::string> own_packages_;
  /// For each folder of packages, the files that were installed from this repository.
  std::map<std::filesystem::path, std::set<std::string>> installed_;
  /// The files that benchmarks have written so far.
  std::set<std::string> written_;
};

}  // namespace rlbench::observe

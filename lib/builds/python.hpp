// A suite's `install`. Its dependencies go into a folder of the cache, which all revisions with the
// same declarations share, and its projects into each revision's build. python/install.py does
// both.

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cache/cache.hpp"
#include "lib/git/snapshot.hpp"
#include "lib/process/command.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::builds {

class PythonPackages {
 public:
  /// Finds the dependencies of `install` in the cache, or installs them, as a stage of `progress`.
  /// They are for the Python on `outer`'s PATH or, if that has no pytest, that of `work_tree`.
  PythonPackages(cache::Cache& cache, const git::Snapshot& snapshot, const std::string& install,
                 const std::filesystem::path& work_tree, const process::Environment& outer,
                 std::string_view label, progress::Progress& progress);

  /// The folder of the dependencies, whose name tells them apart.
  [[nodiscard]] const std::filesystem::path& folder() const { return leases_.back().path(); }

  /// The arguments of the command that builds the projects, in a checkout.
  [[nodiscard]] std::vector<std::string> project_installer() const;

  /// `environment`, in which Python finds the projects of $RLBENCH_BUILD_DIR and the dependencies.
  [[nodiscard]] process::Environment added_to(process::Environment environment) const;

 private:
  [[nodiscard]] std::vector<std::string> installer(const std::vector<std::string>& arguments) const;

  std::filesystem::path python_;
  /// Those of uv's folder and of the dependencies.
  std::vector<cache::CacheLease> leases_;
};

}  // namespace rlbench::builds

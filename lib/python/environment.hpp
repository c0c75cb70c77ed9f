#pragma once

// A suite's `install`. In: its words, and a revision's checkout. Out: a virtual environment in the
// build folder. That holds the revision's own projects. Behind them come its dependencies, in an
// entry of the cache that equal resolutions share, and then the user's own packages.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/model/packages.hpp"
#include "lib/python/resolution.hpp"

namespace rlbench::python {

class RevisionEnvironment {
 public:
  /// It lies on top of the python3 on `outer`'s PATH.
  RevisionEnvironment(const cache::Cache& cache, std::string install, process::Environment outer);

  /// A text that differs when the user's Python or its packages do.
  [[nodiscard]] std::string base_description() const;

  /// Resolves the revision, and finds its dependencies in the cache or installs them. Returns a
  /// text that is equal for equal results.
  std::string prepare(const std::filesystem::path& checkout, std::string_view label,
                      progress::Progress& progress);

  /// After `prepare`: the commands that make the virtual environment, given the build's variables.
  [[nodiscard]] std::vector<process::Command> commands(const process::Environment& of_build) const;

  /// Lets go of what only the installing needed.
  void end_installing() { installer_.reset(); }

  /// After `prepare`: the build's variables, with the virtual environment active.
  [[nodiscard]] process::Environment added_to(process::Environment of_build) const;

  [[nodiscard]] const model::Packages& packages() const { return packages_; }

 private:
  void install_dependencies(const Request& request, std::string_view label);
  [[nodiscard]] std::filesystem::path dependencies() const;

  const cache::Cache* cache_;
  std::string install_;
  process::Environment outer_;
  const UserPython* python_;
  std::unique_ptr<Installer> installer_;
  Resolution resolution_;
  std::optional<cache::CacheLease> lease_;
  model::Packages packages_;
};

}  // namespace rlbench::python

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/observe/outline.hpp"
#include "lib/observe/revisions.hpp"

namespace rlbench::observe {

/// Finds the changed functions of a Python project that no benchmark runs.
class ChangedFunctions {
 public:
  /// Notes the functions that head's side of a suite entered. The paths start at the repository's
  /// root.
  void add_entered(const std::string& file, const std::set<int>& lines);

  /// Notes a file of which any part may have run.
  void add_whole_file(const std::string& file) { whole_files_.insert(file); }

  /// Outlines the changed files of the project, unless an earlier suite's Python has.
  void add_revisions(const Revisions& revisions, Outliner& outliner);

  /// Nothing if no suite had a Python to outline them.
  [[nodiscard]] std::optional<std::vector<model::ChangedCode>> not_run() const;

 private:
  std::map<std::string, std::set<int>> entered_;
  std::set<std::string> whole_files_;
  /// The changed functions of each file, on head.
  std::optional<std::map<std::string, std::vector<Definition>>> changed_;
};

}  // namespace rlbench::observe

#pragma once

#include <compare>
#include <string>

namespace rlbench::model {

/// A function, another definition or a whole file in which the revisions differ.
struct ChangedCode {
  /// The path, from the repository's root unless a build made the file.
  std::string file;
  /// The line on head; 0 if the repository has no such line.
  int line = 0;
  /// The qualified name; empty for a whole file.
  std::string name;

  auto operator<=>(const ChangedCode&) const = default;
};

}  // namespace rlbench::model

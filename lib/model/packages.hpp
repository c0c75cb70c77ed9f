#pragma once

// The Python packages of a side, and how those of the two sides differ.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/model/sides.hpp"

namespace rlbench::model {

/// What a suite's `install` gave one revision. Each map is by the packages' normalised names.
struct Packages {
  /// The versions of its dependencies. Unless it is `complete`, those that the user has are left
  /// out.
  std::map<std::string, std::string> resolved;
  bool complete = true;
  /// The versions that the user has, which lie behind those.
  std::map<std::string, std::string> own;
  /// The bounds that it declares, such as ">=1.15,<1.17".
  std::map<std::string, std::string> bounds;
  std::optional<std::string> warning;
};

/// A package whose version differs between the sides, or whose declaration does.
struct PackageChange {
  std::string name;
  /// Nothing on a side that cannot import it.
  Sides<std::optional<std::string>> version;
  /// Its bounds, or "any". Nothing on a side that does not depend on it.
  Sides<std::optional<std::string>> declared;

  bool operator==(const PackageChange&) const = default;
};

[[nodiscard]] std::vector<PackageChange> changes_between(const Sides<Packages>& packages);

}  // namespace rlbench::model

#pragma once

// In: what a revision asks for. Out: the exact packages that it gets, as uv or else pip chose them.
// The choice depends on the revision, the indexes and the user's own packages, never on the cache.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/python/installer.hpp"
#include "lib/python/locks.hpp"

namespace rlbench::python {

struct Resolution {
  bool by_pip = false;
  /// The version of each dependency, with its commit or file if it is not from an index. pip leaves
  /// out those that the user has.
  std::map<std::string, std::string> versions;
  /// The dependencies that the user lacks, as a pylock.toml for uv or a requirements file for pip.
  std::string missing;
  /// The folders and files that each revision has to build for itself, by their packages' names.
  std::map<std::string, std::filesystem::path> projects;
  std::optional<std::string> warning;
};

/// Throws an Error, in which `label` names the revision, when neither tool can resolve it.
[[nodiscard]] Resolution resolve(const Request& request, Installer& installer,
                                 std::string_view label);

/// The resolution that a pylock.toml in `folder` holds.
[[nodiscard]] Resolution read_pylock(std::string_view text, const std::filesystem::path& folder,
                                     const std::filesystem::path& checkout,
                                     const UserPython& python);

}  // namespace rlbench::python

#pragma once

// In: a checkout and its projects. Out: what the lock files at and above those projects hold.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/python/request.hpp"

namespace rlbench::python {

struct Locks {
  /// The versions of each package from an index. There are several where they depend on the Python.
  std::map<std::string, std::set<std::string>> versions;
  /// The requirements that hold packages from git to their commits. uv exports its own.
  std::vector<std::string> commits;
  /// The folders that have a uv.lock.
  std::set<std::filesystem::path> of_uv;
};

/// Reads the locks of uv, Poetry and PDM, and pylock.toml.
[[nodiscard]] Locks read_locks(const Request& request, const std::filesystem::path& checkout);

}  // namespace rlbench::python

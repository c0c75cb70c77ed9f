#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "lib/process/command.hpp"

namespace rlbench::suite {

/// Where one suite's code and inputs should come from, at one revision.
struct Origin {
  /// What errors call the revision.
  std::string revision;
  /// The revision's files: each path, and a text that is equal for equal content.
  std::map<std::string, std::string> files;
  /// The suite's folder in the cache, and the checkout inside that.
  std::filesystem::path entry;
  std::filesystem::path checkout;
  /// The folders of all the revision's builds.
  std::vector<std::filesystem::path> entries;
  std::filesystem::path cache_root;
  std::filesystem::path work_tree;
  /// The paths of the work tree that git ignores.
  std::vector<std::string> ignored;
  std::vector<std::string> share;
  /// The keys of rlbench.toml that say how it runs, as one text.
  std::string settings;
  process::Environment environment;
};

}  // namespace rlbench::suite

#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "lib/cache/cache.hpp"
#include "lib/cache/lease.hpp"

namespace rlbench::builds {

/// One build's own copy of the work tree's files that a suite's `share` lists.
///
/// The copies stay in the cache for whichever build needs them next, and a file is copied again
/// only after the user or a benchmark has changed it. A checkout gets hard links to them, so that
/// it looks as the work tree does.
class SharedFiles {
 public:
  /// `paths` start at the work tree's root.
  SharedFiles(const cache::Cache& cache, std::filesystem::path work_tree,
              std::vector<std::string> paths);

  /// Adds to a checkout what it lacks of them.
  void add_to(const std::filesystem::path& checkout);

  /// Takes out again what was added and has not been changed since.
  void take_out();

 private:
  struct Added {
    std::filesystem::path path;
    /// For a file: its copy in the cache, and the original.
    std::filesystem::path copy;
    std::filesystem::path original;
  };

  void add(const std::filesystem::path& checkout, const std::filesystem::path& relative,
           std::set<std::filesystem::path> outer_folders);
  void add_file(const std::filesystem::path& target, const std::filesystem::path& relative);
  /// Where a link should lead in the checkout. Empty if what it leads to has to be copied.
  [[nodiscard]] std::filesystem::path link_target(const std::filesystem::path& checkout,
                                                  const std::filesystem::path& relative) const;

  std::filesystem::path cache_root_;
  std::filesystem::path work_tree_;
  std::vector<std::string> paths_;
  cache::CacheLease lease_;
  std::vector<Added> added_;
};

}  // namespace rlbench::builds

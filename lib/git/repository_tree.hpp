#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lib/cache/cache.hpp"
#include "lib/cache/lease.hpp"
#include "lib/git/git.hpp"

namespace rlbench::git {

/// The files that one repository gives to a snapshot.
struct RepositoryTree {
  /// Where the files go: empty for the top repository, else a submodule's path and a slash.
  std::string prefix;
  /// Reads that repository, and writes objects and the index to a scratch folder.
  Git git;
  std::string hash;
  /// The commit that the files are, or are edits of; empty if there is none.
  std::string commit;
  /// That scratch folder's objects, which lead on to the repository's.
  std::filesystem::path objects;
};

/// A line of `git ls-tree -r`: "<mode> <type> <hash>", a tab, and a path within the tree.
using TreeEntry = std::string;

[[nodiscard]] std::vector<TreeEntry> entries_of(const RepositoryTree& tree);

/// An entry's path from the top of the snapshot.
[[nodiscard]] std::string path_of(const TreeEntry& entry, const RepositoryTree& tree);

/// A repository's tree, then those of its submodules, recursively.
class RepositoryTrees {
 public:
  explicit RepositoryTrees(const cache::Cache& cache);

  void add_commit(const Git& git, const std::string& commit, const std::string& prefix = {});

  /// Adds the files on disk, which are expected to equal `commit`. `leave_out` is canonical.
  void add_work_tree(const Git& git, const std::string& commit,
                     std::span<const std::filesystem::path> leave_out,
                     const std::string& prefix = {});

  /// Adds the files of `own`, but those of `other` at the paths that `borrowed` picks.
  void add_overlay(const std::shared_ptr<const RepositoryTrees>& own,
                   const std::shared_ptr<const RepositoryTrees>& other,
                   const std::function<bool(const std::string&)>& borrowed);

  [[nodiscard]] std::span<const RepositoryTree> all() const { return trees_; }
  [[nodiscard]] bool dirty() const { return dirty_; }

 private:
  /// A tree with no tree yet, which can read the objects in the folders `stores`.
  RepositoryTree isolate(const Git& git, const std::string& prefix,
                         const std::vector<std::filesystem::path>& stores);
  [[nodiscard]] std::filesystem::path next_folder() const;

  std::filesystem::path submodule_store_;
  cache::Scratch scratch_;
  std::vector<cache::CacheLease> fetched_;
  /// The trees whose objects an overlay reads.
  std::vector<std::shared_ptr<const RepositoryTrees>> sources_;
  std::vector<RepositoryTree> trees_;
  bool dirty_ = false;
};

}  // namespace rlbench::git

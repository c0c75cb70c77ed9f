#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/cache/cache.hpp"
#include "lib/git/repository.hpp"

namespace rlbench::git {

class RepositoryTrees;

/// The files of a revision, submodules included, fixed at the moment of construction.
///
/// The work tree's are the tracked files as they are on disk, and the untracked ones that git does
/// not ignore, less the cache and the untracked files at or under `leave_out`.
class Snapshot {
 public:
  /// Relative paths in `leave_out` start at the current directory.
  Snapshot(const Repository& repository, const Revision& revision, cache::Cache& cache,
           std::span<const std::filesystem::path> leave_out = {});

  /// These files, but with those of `other` at `paths`, where this one's own are dropped. A path
  /// has no final slash, and names a file or a folder, or matches them as a shell's pattern does;
  /// its * matches slashes too.
  [[nodiscard]] Snapshot overlaid(const Snapshot& other, std::span<const std::string> paths,
                                  cache::Cache& cache) const;

  /// The members of `paths`, written as for `overlaid`, at which the snapshot has a file.
  [[nodiscard]] std::vector<std::string> present(std::vector<std::string> paths) const;

  /// A key that is equal for equal files, whichever commit or work tree they come from.
  [[nodiscard]] const std::string& id() const { return id_; }

  /// Whether this is a work tree that differs from HEAD.
  [[nodiscard]] bool dirty() const;

  /// A file's content, following links; nothing when the snapshot has no such file.
  [[nodiscard]] std::optional<std::string> read(const std::filesystem::path& relative) const;

  /// Each file's path, and a text that is equal for equal content and modes.
  [[nodiscard]] std::map<std::string, std::string> files() const;

  /// The settings by which git changes files as it checks them out, such as LFS's filter.
  [[nodiscard]] std::string conversions() const;

  /// Writes the files into `directory`, which it creates. A link to a file of the user's work tree
  /// is made to lead to the snapshot's own.
  void extract(const std::filesystem::path& directory) const;

  /// Makes an extracted `directory` a repository, with the revision's commit, its files and the
  /// user's tags. It borrows their objects, and works while this snapshot lives.
  void add_git_folders(const std::filesystem::path& directory) const;
  void remove_git_folders(const std::filesystem::path& directory) const;

 private:
  explicit Snapshot(std::shared_ptr<const RepositoryTrees> trees);

  std::shared_ptr<const RepositoryTrees> trees_;
  std::string id_;
};

}  // namespace rlbench::git

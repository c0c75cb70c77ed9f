#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "lib/revision/cache.hpp"
#include "lib/revision/repository.hpp"

namespace rlbench::revision {

class Layers;

/// The files of a revision, submodules included, fixed at the moment of construction.
///
/// The work tree's are the tracked files as they are on disk, and the untracked ones that git does
/// not ignore, less the cache and the untracked files at or under `leave_out`.
class Snapshot {
 public:
  /// Relative paths in `leave_out` start at the current directory.
  Snapshot(const Repository& repository, const Revision& revision, Cache& cache,
           std::span<const std::filesystem::path> leave_out = {});

  /// Equal for equal files, whichever commit or work tree they come from.
  [[nodiscard]] const std::string& id() const { return id_; }

  /// Whether this is a work tree that differs from HEAD.
  [[nodiscard]] bool dirty() const;

  /// A file's content, following links; nothing when the snapshot has no such file.
  [[nodiscard]] std::optional<std::string> read(const std::filesystem::path& relative) const;

  /// Writes the files into `directory`, which it creates. The result is not a git repository.
  void extract(const std::filesystem::path& directory) const;

 private:
  std::shared_ptr<const Layers> layers_;
  std::string id_;
};

}  // namespace rlbench::revision

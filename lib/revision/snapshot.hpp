#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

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

  /// These files, but with those of `other` at `paths`, where this one's own are dropped. A path
  /// has no final slash, and names a file or a folder, or matches them as a shell's pattern does;
  /// its * matches slashes too.
  [[nodiscard]] Snapshot overlaid(const Snapshot& other, std::span<const std::string> paths,
                                  Cache& cache) const;

  /// Those of `paths`, which are as above, at which it has a file.
  [[nodiscard]] std::vector<std::string> present(std::vector<std::string> paths) const;

  /// Equal for equal files, whichever commit or work tree they come from.
  [[nodiscard]] const std::string& id() const { return id_; }

  /// Whether this is a work tree that differs from HEAD.
  [[nodiscard]] bool dirty() const;

  /// A file's content, following links; nothing when the snapshot has no such file.
  [[nodiscard]] std::optional<std::string> read(const std::filesystem::path& relative) const;

  /// Writes the files into `directory`, which it creates. The result is not a git repository.
  void extract(const std::filesystem::path& directory) const;

 private:
  explicit Snapshot(std::shared_ptr<const Layers> layers);

  std::shared_ptr<const Layers> layers_;
  std::string id_;
};

}  // namespace rlbench::revision

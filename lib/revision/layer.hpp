#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lib/revision/cache.hpp"
#include "lib/revision/entry.hpp"
#include "lib/revision/git.hpp"

namespace rlbench::revision {

/// The files that one repository gives to a snapshot.
struct Layer {
  /// Where they go: empty for the top repository, else a submodule's path and a slash.
  std::string prefix;
  /// Reads that repository, and writes objects and the index to a scratch folder.
  Git git;
  std::string tree;
  /// That scratch folder's objects, which lead on to the repository's.
  std::filesystem::path objects;
};

/// A line of `git ls-tree -r`: "<mode> <type> <hash>", a tab, and a path within the layer.
using TreeEntry = std::string;

[[nodiscard]] std::vector<TreeEntry> entries_of(const Layer& layer);

/// From the top of the snapshot.
[[nodiscard]] std::string path_of(const TreeEntry& entry, const Layer& layer);

/// A repository's layer, then those of its submodules, recursively.
class Layers {
 public:
  explicit Layers(const Cache& cache);

  void add_commit(const Git& git, const std::string& commit, const std::string& prefix = {});

  /// `commit` is what the files are expected to equal. Paths in `leave_out` are canonical.
  void add_work_tree(const Git& git, const std::string& commit,
                     std::span<const std::filesystem::path> leave_out,
                     const std::string& prefix = {});

  /// The files of `own`, but those of `other` at the paths that `borrowed` picks.
  void add_overlay(const std::shared_ptr<const Layers>& own,
                   const std::shared_ptr<const Layers>& other,
                   const std::function<bool(const std::string&)>& borrowed);

  [[nodiscard]] std::span<const Layer> all() const { return layers_; }
  [[nodiscard]] bool dirty() const { return dirty_; }

 private:
  /// A layer with no tree yet, which can read the objects in the folders `stores`.
  Layer isolate(const Git& git, const std::string& prefix,
                const std::vector<std::filesystem::path>& stores);
  [[nodiscard]] std::filesystem::path next_folder() const;

  std::filesystem::path submodule_store_;
  Scratch scratch_;
  std::vector<Entry> fetched_;
  /// Those whose objects an overlay reads.
  std::vector<std::shared_ptr<const Layers>> sources_;
  std::vector<Layer> layers_;
  bool dirty_ = false;
};

}  // namespace rlbench::revision

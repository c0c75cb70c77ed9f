#pragma once

#include <filesystem>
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
};

/// A repository's layer, then those of its submodules, recursively.
class Layers {
 public:
  explicit Layers(const Cache& cache);

  void add_commit(const Git& git, const std::string& commit, const std::string& prefix = {});

  /// `commit` is what the files are expected to equal. Paths in `leave_out` are canonical.
  void add_work_tree(const Git& git, const std::string& commit,
                     std::span<const std::filesystem::path> leave_out,
                     const std::string& prefix = {});

  [[nodiscard]] std::span<const Layer> all() const { return layers_; }
  [[nodiscard]] bool dirty() const { return dirty_; }

 private:
  Git isolate(const Git& git);
  [[nodiscard]] std::filesystem::path next_folder() const;

  std::filesystem::path submodule_store_;
  Scratch scratch_;
  std::vector<Entry> fetched_;
  std::vector<Layer> layers_;
  bool dirty_ = false;
};

}  // namespace rlbench::revision

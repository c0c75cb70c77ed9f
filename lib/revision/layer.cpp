#include "lib/revision/layer.hpp"

#include "lib/files/files.hpp"
#include "lib/revision/submodule.hpp"
#include "lib/revision/work_tree.hpp"

namespace rlbench::revision {

namespace fs = std::filesystem;

Layers::Layers(const Cache& cache)
    : submodule_store_(cache.root() / part::submodules), scratch_(cache.root() / part::scratch) {}

fs::path Layers::next_folder() const { return scratch_.path() / std::to_string(layers_.size()); }

Git Layers::isolate(const Git& git) {
  const auto objects = next_folder() / "objects";
  files::make_directories(objects / "info");
  files::write_atomically(objects / "info" / "alternates",
                          (git.common_directory() / "objects").string() + "\n");
  return git.with("GIT_OBJECT_DIRECTORY", objects.string())
      .with("GIT_INDEX_FILE", (next_folder() / "index").string());
}

// NOLINTNEXTLINE(misc-no-recursion): submodules nest
void Layers::add_commit(const Git& git, const std::string& commit, const std::string& prefix) {
  const auto reader = isolate(git);
  const auto tree = reader.output({"rev-parse", "--verify", commit + "^{tree}"});
  layers_.push_back({.prefix = prefix, .git = reader, .tree = tree});
  for (const auto& submodule : submodules_in(reader, tree)) {
    if (const auto source = locate(git, submodule, submodule_store_, fetched_)) {
      add_commit(*source, submodule.commit, prefix + submodule.path + "/");
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): submodules nest
void Layers::add_work_tree(const Git& git, const std::string& commit,
                           std::span<const fs::path> leave_out, const std::string& prefix) {
  const auto writer = isolate(git);
  const auto staged = stage_work_tree(writer, next_folder() / "index", leave_out);
  layers_.push_back({.prefix = prefix, .git = writer, .tree = staged.tree});
  dirty_ = dirty_ || commit.empty() ||
           writer.query({"rev-parse", "--verify", commit + "^{tree}"}) != staged.tree;
  for (const auto& submodule : submodules_in(writer, staged.tree)) {
    const auto inner = prefix + submodule.path + "/";
    if (const auto present = checked_out(git, submodule.path)) {
      add_work_tree(*present, submodule.commit, leave_out, inner);
    } else if (const auto source = locate(git, submodule, submodule_store_, fetched_)) {
      add_commit(*source, submodule.commit, inner);
    }
  }
  for (const auto& path : staged.untracked_repositories) {
    if (const auto present = checked_out(git, path)) {
      add_work_tree(*present, "", leave_out, prefix + path);
    }
  }
}

}  // namespace rlbench::revision

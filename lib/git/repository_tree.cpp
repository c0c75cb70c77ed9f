#include "lib/git/repository_tree.hpp"

#include <map>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/git/submodule.hpp"
#include "lib/git/work_tree.hpp"
#include "lib/text/text.hpp"

namespace rlbench::git {

namespace fs = std::filesystem;

std::vector<TreeEntry> entries_of(const RepositoryTree& tree) {
  return text::split(tree.git.output({"ls-tree", "-r", "-z", "--full-tree", tree.hash}), '\0');
}

std::string path_of(const TreeEntry& entry, const RepositoryTree& tree) {
  return tree.prefix + entry.substr(entry.find('\t') + 1);
}

RepositoryTrees::RepositoryTrees(const cache::Cache& cache)
    : submodule_store_(cache.root() / cache::part::submodules),
      scratch_(cache.root() / cache::part::scratch) {}

fs::path RepositoryTrees::next_folder() const {
  return scratch_.path() / std::to_string(trees_.size());
}

RepositoryTree RepositoryTrees::isolate(const Git& git, const std::string& prefix,
                                        const std::vector<fs::path>& stores) {
  const auto objects = next_folder() / "objects";
  files::make_directories(objects / "info");
  // These objects last for one run, so compressing a large untracked file would be wasted.
  auto writer = git.with("GIT_OBJECT_DIRECTORY", objects.string())
                    .with("GIT_INDEX_FILE", (next_folder() / "index").string())
                    .configured("lfs.storage", (next_folder() / "lfs").string())
                    .configured("core.looseCompression", "0")
                    .configured("pack.compression", "0");
  std::string alternates;
  for (const auto& store : stores) {
    alternates += store.string() + '\n';
    writer = writer.reading(store);
  }
  files::write_atomically(objects / "info" / "alternates", alternates);
  return {.prefix = prefix, .git = writer, .objects = objects};
}

// NOLINTNEXTLINE(misc-no-recursion): submodules nest
void RepositoryTrees::add_commit(const Git& git, const std::string& commit,
                                 const std::string& prefix) {
  auto tree = isolate(git, prefix, {git.common_directory() / "objects"});
  tree.hash = tree.git.output({"rev-parse", "--verify", commit + "^{tree}"});
  tree.commit = commit;
  trees_.push_back(tree);
  for (const auto& submodule : submodules_in(tree.git, tree.hash)) {
    if (const auto source = locate(git, submodule, submodule_store_, fetched_)) {
      add_commit(*source, submodule.commit, prefix + submodule.path + "/");
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): submodules nest
void RepositoryTrees::add_work_tree(const Git& git, const std::string& commit,
                                    std::span<const fs::path> leave_out,
                                    const std::string& prefix) {
  auto tree = isolate(git, prefix, {git.common_directory() / "objects"});
  const auto& writer = tree.git;
  const auto staged = stage_work_tree(writer, next_folder() / "index", leave_out);
  tree.hash = staged.tree;
  tree.commit = commit;
  trees_.push_back(tree);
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

void RepositoryTrees::add_overlay(const std::shared_ptr<const RepositoryTrees>& own,
                                  const std::shared_ptr<const RepositoryTrees>& other,
                                  const std::function<bool(const std::string&)>& borrowed) {
  struct MixedTree {
    const RepositoryTree* first = nullptr;
    std::vector<fs::path> stores;
    std::string entries;
  };
  // By prefix, so that a submodule follows its parent.
  std::map<std::string, MixedTree> by_prefix;
  // The later entry wins where one has a file in place of the other's folder.
  for (const auto& [source, wanted] : {std::pair{own.get(), false}, std::pair{other.get(), true}}) {
    for (const auto& tree : source->all()) {
      auto& mixed = by_prefix.try_emplace(tree.prefix, MixedTree{.first = &tree}).first->second;
      mixed.stores.push_back(tree.objects);
      for (const auto& entry : entries_of(tree)) {
        if (borrowed(path_of(entry, tree)) == wanted) {
          mixed.entries += entry + '\0';
        }
      }
    }
  }
  for (const auto& [prefix, mixed] : by_prefix) {
    if (prefix.empty() || !mixed.entries.empty()) {
      auto tree = isolate(mixed.first->git, prefix, mixed.stores);
      tree.commit = mixed.first->commit;
      tree.git.run({"update-index", "-z", "--index-info"}, mixed.entries);
      tree.hash = tree.git.output({"write-tree", "--missing-ok"});
      trees_.push_back(std::move(tree));
    }
  }
  sources_ = {own, other};
  dirty_ = own->dirty();
}

}  // namespace rlbench::git

#include "lib/revision/layer.hpp"

#include <map>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/revision/submodule.hpp"
#include "lib/revision/text.hpp"
#include "lib/revision/work_tree.hpp"

namespace rlbench::revision {

namespace fs = std::filesystem;

std::vector<TreeEntry> entries_of(const Layer& layer) {
  return split(layer.git.output({"ls-tree", "-r", "-z", "--full-tree", layer.tree}), '\0');
}

std::string path_of(const TreeEntry& entry, const Layer& layer) {
  return layer.prefix + entry.substr(entry.find('\t') + 1);
}

Layers::Layers(const Cache& cache)
    : submodule_store_(cache.root() / part::submodules), scratch_(cache.root() / part::scratch) {}

fs::path Layers::next_folder() const { return scratch_.path() / std::to_string(layers_.size()); }

Layer Layers::isolate(const Git& git, const std::string& prefix,
                      const std::vector<fs::path>& stores) {
  const auto objects = next_folder() / "objects";
  files::make_directories(objects / "info");
  std::string alternates;
  for (const auto& store : stores) {
    alternates += store.string() + '\n';
  }
  files::write_atomically(objects / "info" / "alternates", alternates);
  return {.prefix = prefix,
          .git = git.with("GIT_OBJECT_DIRECTORY", objects.string())
                     .with("GIT_INDEX_FILE", (next_folder() / "index").string()),
          .objects = objects};
}

// NOLINTNEXTLINE(misc-no-recursion): submodules nest
void Layers::add_commit(const Git& git, const std::string& commit, const std::string& prefix) {
  auto layer = isolate(git, prefix, {git.common_directory() / "objects"});
  layer.tree = layer.git.output({"rev-parse", "--verify", commit + "^{tree}"});
  layers_.push_back(layer);
  for (const auto& submodule : submodules_in(layer.git, layer.tree)) {
    if (const auto source = locate(git, submodule, submodule_store_, fetched_)) {
      add_commit(*source, submodule.commit, prefix + submodule.path + "/");
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): submodules nest
void Layers::add_work_tree(const Git& git, const std::string& commit,
                           std::span<const fs::path> leave_out, const std::string& prefix) {
  auto layer = isolate(git, prefix, {git.common_directory() / "objects"});
  const auto& writer = layer.git;
  const auto staged = stage_work_tree(writer, next_folder() / "index", leave_out);
  layer.tree = staged.tree;
  layers_.push_back(layer);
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

void Layers::add_overlay(const std::shared_ptr<const Layers>& own,
                         const std::shared_ptr<const Layers>& other,
                         const std::function<bool(const std::string&)>& borrowed) {
  struct Mixture {
    const Git* git = nullptr;
    std::vector<fs::path> stores;
    std::string entries;
  };
  // By prefix, so that a submodule follows its parent.
  std::map<std::string, Mixture> mixtures;
  // The later entry wins where one has a file in place of the other's folder.
  for (const auto& [source, wanted] : {std::pair{own.get(), false}, std::pair{other.get(), true}}) {
    for (const auto& layer : source->all()) {
      auto& mixture = mixtures.try_emplace(layer.prefix, Mixture{.git = &layer.git}).first->second;
      mixture.stores.push_back(layer.objects);
      for (const auto& entry : entries_of(layer)) {
        if (borrowed(path_of(entry, layer)) == wanted) {
          mixture.entries += entry + '\0';
        }
      }
    }
  }
  for (const auto& [prefix, mixture] : mixtures) {
    if (prefix.empty() || !mixture.entries.empty()) {
      auto layer = isolate(*mixture.git, prefix, mixture.stores);
      layer.git.run({"update-index", "-z", "--index-info"}, mixture.entries);
      layer.tree = layer.git.output({"write-tree", "--missing-ok"});
      layers_.push_back(std::move(layer));
    }
  }
  sources_ = {own, other};
  dirty_ = own->dirty();
}

}  // namespace rlbench::revision

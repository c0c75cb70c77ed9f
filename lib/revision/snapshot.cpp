#include "lib/revision/snapshot.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <ranges>
#include <system_error>
#include <utility>
#include <vector>

#include "lib/files/files.hpp"
#include "lib/revision/digest.hpp"
#include "lib/revision/layer.hpp"

namespace rlbench::revision {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> own_files(const Cache& cache, std::span<const fs::path> outputs) {
  std::vector<fs::path> paths{cache.root()};
  // The entries one by one too, for a cache that is the top of the work tree.
  for (const auto name : part::all) {
    for (const auto& folder : Entry::list(cache.root() / name)) {
      std::ranges::copy(Entry::paths(folder), std::back_inserter(paths));
    }
  }
  for (const auto& output : outputs) {
    std::error_code ignored;
    const auto path = fs::weakly_canonical(fs::absolute(output, ignored), ignored);
    paths.push_back(path.has_filename() ? path : path.parent_path());
  }
  return paths;
}

std::shared_ptr<const Layers> layers_of(const Repository& repository, const Revision& revision,
                                        Cache& cache, std::span<const fs::path> leave_out) {
  auto layers = std::make_shared<Layers>(cache);
  if (revision.work_tree) {
    layers->add_work_tree(repository.git(), revision.commit, own_files(cache, leave_out));
  } else {
    layers->add_commit(repository.git(), revision.commit);
  }
  return layers;
}

bool covers(const std::string& path, const std::string& file) {
  return (file.starts_with(path) && (file.size() == path.size() || file[path.size()] == '/')) ||
         ::fnmatch(path.c_str(), file.c_str(), FNM_LEADING_DIR) == 0;
}

}  // namespace

Snapshot::Snapshot(const Repository& repository, const Revision& revision, Cache& cache,
                   std::span<const fs::path> leave_out)
    : Snapshot(layers_of(repository, revision, cache, leave_out)) {}

Snapshot::Snapshot(std::shared_ptr<const Layers> layers) : layers_(std::move(layers)) {
  std::string trees;
  for (const auto& layer : layers_->all()) {
    trees += layer.tree + layer.prefix + '\0';
  }
  id_ = digest(trees);
}

Snapshot Snapshot::overlaid(const Snapshot& other, std::span<const std::string> paths,
                            Cache& cache) const {
  auto layers = std::make_shared<Layers>(cache);
  layers->add_overlay(layers_, other.layers_, [&](const std::string& file) {
    return std::ranges::any_of(paths, [&](const auto& path) { return covers(path, file); });
  });
  return Snapshot(std::move(layers));
}

std::vector<std::string> Snapshot::present(std::vector<std::string> paths) const {
  std::vector<std::string> all;
  for (const auto& layer : layers_->all()) {
    for (const auto& entry : entries_of(layer)) {
      all.push_back(path_of(entry, layer));
    }
  }
  std::erase_if(paths, [&](const std::string& path) {
    return std::ranges::none_of(all, [&](const auto& file) { return covers(path, file); });
  });
  return paths;
}

bool Snapshot::dirty() const { return layers_->dirty(); }

std::optional<std::string> Snapshot::read(const fs::path& relative) const {
  const auto path = relative.lexically_normal().string();
  if (relative.is_absolute() || path.starts_with("../") || path.contains('\n')) {
    return std::nullopt;
  }
  // A submodule's layer follows its parent's, and the first layer's prefix is empty.
  const auto inner_first = std::views::reverse(layers_->all());
  const Layer& layer = *std::ranges::find_if(
      inner_first, [&](const Layer& candidate) { return path.starts_with(candidate.prefix); });
  const auto answer =
      layer.git.output({"cat-file", "--batch=%(objecttype)", "--follow-symlinks"},
                       fmt::format("{}:{}\n", layer.tree, path.substr(layer.prefix.size())));
  constexpr std::string_view header = "blob\n";
  return answer.starts_with(header) ? std::optional(answer.substr(header.size())) : std::nullopt;
}

void Snapshot::extract(const fs::path& directory) const {
  for (const auto& layer : layers_->all()) {
    const auto folder = fs::absolute(directory) / layer.prefix;
    files::make_directories(folder);
    // From an empty index, so that no entry is skipped as unchanged or as outside a sparse
    // checkout. With -u a partial clone fetches its missing files at once and not one by one.
    const auto git = layer.git.in(folder);
    git.run({"read-tree", "--empty"});
    git.run({"read-tree", "--reset", "-u", layer.tree});
  }
}

}  // namespace rlbench::revision

#include "lib/git/snapshot.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <ranges>
#include <system_error>
#include <utility>
#include <vector>

#include "lib/git/repository_tree.hpp"
#include "lib/text/digest.hpp"

namespace rlbench::git {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> own_files(const cache::Cache& cache, std::span<const fs::path> outputs) {
  std::vector<fs::path> paths{cache.root()};
  // The entries one by one too, for a cache that is the top of the work tree.
  for (const auto name : cache::part::all) {
    for (const auto& folder : cache::CacheLease::list(cache.root() / name)) {
      std::ranges::copy(cache::CacheLease::paths(folder), std::back_inserter(paths));
    }
  }
  for (const auto& output : outputs) {
    std::error_code ignored;
    const auto path = fs::weakly_canonical(fs::absolute(output, ignored), ignored);
    paths.push_back(path.has_filename() ? path : path.parent_path());
  }
  return paths;
}

std::shared_ptr<const RepositoryTrees> trees_of(const Repository& repository,
                                                const Revision& revision, cache::Cache& cache,
                                                std::span<const fs::path> leave_out) {
  auto trees = std::make_shared<RepositoryTrees>(cache);
  if (revision.work_tree) {
    trees->add_work_tree(repository.git(), revision.commit, own_files(cache, leave_out));
  } else {
    trees->add_commit(repository.git(), revision.commit);
  }
  return trees;
}

bool covers(const std::string& path, const std::string& file) {
  return (file.starts_with(path) && (file.size() == path.size() || file[path.size()] == '/')) ||
         ::fnmatch(path.c_str(), file.c_str(), FNM_LEADING_DIR) == 0;
}

}  // namespace

Snapshot::Snapshot(const Repository& repository, const Revision& revision, cache::Cache& cache,
                   std::span<const fs::path> leave_out)
    : Snapshot(trees_of(repository, revision, cache, leave_out)) {}

Snapshot::Snapshot(std::shared_ptr<const RepositoryTrees> trees) : trees_(std::move(trees)) {
  std::string hashes;
  for (const auto& tree : trees_->all()) {
    hashes += tree.hash + tree.prefix + '\0';
  }
  id_ = text::digest(hashes);
}

Snapshot Snapshot::overlaid(const Snapshot& other, std::span<const std::string> paths,
                            cache::Cache& cache) const {
  auto trees = std::make_shared<RepositoryTrees>(cache);
  trees->add_overlay(trees_, other.trees_, [&](const std::string& file) {
    return std::ranges::any_of(paths, [&](const auto& path) { return covers(path, file); });
  });
  return Snapshot(std::move(trees));
}

std::vector<std::string> Snapshot::present(std::vector<std::string> paths) const {
  std::vector<std::string> all;
  for (const auto& tree : trees_->all()) {
    for (const auto& entry : entries_of(tree)) {
      all.push_back(path_of(entry, tree));
    }
  }
  std::erase_if(paths, [&](const std::string& path) {
    return std::ranges::none_of(all, [&](const auto& file) { return covers(path, file); });
  });
  return paths;
}

bool Snapshot::dirty() const { return trees_->dirty(); }

std::optional<std::string> Snapshot::read(const fs::path& relative) const {
  const auto path = relative.lexically_normal().string();
  if (relative.is_absolute() || path.starts_with("../") || path.contains('\n')) {
    return std::nullopt;
  }
  // A submodule's tree follows its parent's, and the first tree's prefix is empty.
  const auto inner_first = std::views::reverse(trees_->all());
  const RepositoryTree& tree = *std::ranges::find_if(
      inner_first,
      [&](const RepositoryTree& candidate) { return path.starts_with(candidate.prefix); });
  const auto answer =
      tree.git.output({"cat-file", "--batch=%(objecttype)", "--follow-symlinks"},
                      fmt::format("{}:{}\n", tree.hash, path.substr(tree.prefix.size())));
  constexpr std::string_view header = "blob\n";
  return answer.starts_with(header) ? std::optional(answer.substr(header.size())) : std::nullopt;
}

std::map<std::string, std::string> Snapshot::files() const {
  std::map<std::string, std::string> files;
  for (const auto& tree : trees_->all()) {
    for (const auto& entry : entries_of(tree)) {
      files.emplace(path_of(entry, tree), entry.substr(0, entry.find('\t')));
    }
  }
  return files;
}

}  // namespace rlbench::git

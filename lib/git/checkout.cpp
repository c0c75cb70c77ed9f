// The part of Snapshot that puts its files on disk.

#include <fmt/format.h>

#include <system_error>

#include "lib/files/files.hpp"
#include "lib/git/repository_tree.hpp"
#include "lib/git/snapshot.hpp"
#include "lib/text/text.hpp"

namespace rlbench::git {
namespace {

namespace fs = std::filesystem;

void retarget_links(const RepositoryTree& tree, const fs::path& work_tree,
                    const fs::path& checkout) {
  for (const auto& entry : entries_of(tree)) {
    if (!entry.starts_with("120000 ")) {
      continue;
    }
    std::error_code ignored;
    const auto link = checkout / path_of(entry, tree);
    const auto target = fs::read_symlink(link, ignored);
    const auto inside = (fs::weakly_canonical(target.parent_path(), ignored) / target.filename())
                            .lexically_relative(work_tree);
    if (target.is_absolute() && !inside.empty() && *inside.begin() != ".." &&
        fs::exists(fs::symlink_status(checkout / inside, ignored))) {
      fs::remove(link);
      fs::create_symlink(checkout / inside, link);
    }
  }
}

void add_git_folder(const RepositoryTree& tree, const fs::path& folder) {
  constexpr std::string_view label = "alternate: ";
  std::string stores = tree.objects.string() + '\n';
  std::string shallow;
  const auto counted =
      tree.git.configured("core.quotePath", "false").output({"count-objects", "-v"});
  for (const auto& line : text::split(counted, '\n')) {
    if (line.starts_with(label)) {
      const fs::path store = line.substr(label.size());
      stores += store.string() + '\n';
      shallow += files::try_read(store.parent_path() / "shallow").value_or("");
    }
  }
  const auto tags =
      tree.git.output({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  constexpr std::size_t sha1_digits = 40;
  files::make_directories(folder / "objects/info");
  files::make_directories(folder / "refs");
  for (const auto& [name, content] : std::initializer_list<std::pair<const char*, std::string>>{
           {"HEAD", (tree.commit.empty() ? "ref: refs/heads/main" : tree.commit) + '\n'},
           {"config", fmt::format("[core]\nrepositoryformatversion = 1\n[gc]\nauto = 0\n"
                                  "[extensions]\nobjectformat = {}\n",
                                  tree.hash.size() == sha1_digits ? "sha1" : "sha256")},
           {"objects/info/alternates", stores},
           {"packed-refs", tags.empty() ? "" : tags + '\n'},
           {"shallow", shallow}}) {
    if (!content.empty()) {
      files::write_atomically(folder / name, content);
    }
  }
  tree.git.with("GIT_INDEX_FILE", (folder / "index").string()).run({"read-tree", tree.hash});
}

}  // namespace

std::string Snapshot::conversions() const {
  std::string settings = process::variable("GIT_LFS_SKIP_SMUDGE");
  for (const auto& tree : trees_->all()) {
    settings +=
        '\0' + files::try_read(tree.git.common_directory() / "info/attributes").value_or("");
    settings += tree.git
                    .query({"config", "--get-regexp",
                            R"(^(filter\.|lfs\.fetch|core\.(autocrlf|eol|attributesfile)$))"})
                    .value_or("");
  }
  return settings;
}

void Snapshot::extract(const fs::path& directory) const {
  const auto checkout = fs::absolute(directory);
  for (const auto& tree : trees_->all()) {
    const auto folder = checkout / tree.prefix;
    files::make_directories(folder);
    // From an empty index, so that no entry is skipped as unchanged or as outside a sparse
    // checkout. With -u a partial clone fetches its missing files at once and not one by one.
    const auto git = tree.git.in(folder);
    git.run({"read-tree", "--empty"});
    git.run({"read-tree", "--reset", "-u", tree.hash});
  }
  for (const auto& tree : trees_->all()) {
    retarget_links(tree, trees_->all().front().git.work_tree(), checkout);
  }
}

void Snapshot::add_git_folders(const fs::path& directory) const {
  for (const auto& tree : trees_->all()) {
    add_git_folder(tree, fs::absolute(directory) / tree.prefix / ".git");
  }
}

void Snapshot::remove_git_folders(const fs::path& directory) const {
  for (const auto& tree : trees_->all()) {
    fs::remove_all(directory / tree.prefix / ".git");
  }
}

}  // namespace rlbench::git

#include "lib/git/work_tree.hpp"

#include <algorithm>
#include <cctype>
#include <system_error>

#include "lib/files/files.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/text.hpp"

namespace rlbench::git {
namespace {

namespace fs = std::filesystem;
using text::is_within;

/// The user's index says what is tracked, and spares reading the files that did not change.
void copy_index(const Git& git, const fs::path& copy) {
  const auto original = git.git_directory() / "index";
  std::error_code missing;
  const auto written = fs::last_write_time(original, missing);
  if (!missing) {
    files::write_atomically(copy, files::read(original));
    // Git rereads files that are as new as the index, since an edit may hide in that clock tick.
    fs::last_write_time(copy, written);
  }
}

/// Makes git look at files that it was told not to. Those absent from a sparse checkout stay as
/// they were committed.
void unhide_edits(const Git& git) {
  std::string assumed;
  std::string skipped;
  for (const auto& line : text::split(git.output({"ls-files", "-v", "-z"}), '\0')) {
    const auto tag = static_cast<unsigned char>(line.front());
    const auto path = line.substr(2);
    if (std::islower(tag) != 0) {
      assumed += path + '\0';
    }
    if (std::error_code ignored; std::toupper(tag) == 'S' &&
                                 fs::exists(fs::symlink_status(git.work_tree() / path, ignored))) {
      skipped += path + '\0';
    }
  }
  if (!assumed.empty()) {
    git.run({"update-index", "--no-assume-unchanged", "-z", "--stdin"}, assumed);
  }
  if (!skipped.empty()) {
    git.run({"update-index", "--no-skip-worktree", "-z", "--stdin"}, skipped);
  }
}

}  // namespace

Staged stage_work_tree(const Git& git, const fs::path& index, std::span<const fs::path> leave_out) {
  copy_index(git, index);
  unhide_edits(git);
  git.run({"add", "--update"});

  // A folder that holds the whole work tree cannot be meant: --output . is the usual case.
  std::vector<fs::path> inside;
  for (const auto& path : leave_out) {
    if (!is_within(git.work_tree(), path)) {
      inside.push_back(path);
    }
  }
  Staged staged;
  std::string untracked;
  for (const auto& path :
       text::split(git.output({"ls-files", "--others", "--exclude-standard", "-z"}), '\0')) {
    const auto whole = git.work_tree() / path;
    if (std::ranges::any_of(inside, [&](const auto& out) { return is_within(whole, out); })) {
      continue;
    }
    if (!path.ends_with('/')) {
      untracked += path + '\0';
    } else if (fs::is_directory(whole / ".git")) {  // A file would make it a linked worktree.
      staged.untracked_repositories.push_back(path);
    }
  }
  if (!untracked.empty()) {
    git.run({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, untracked);
  }
  // A partial clone lacks the files outside its sparse checkout until they are extracted.
  staged.tree = git.output({"write-tree", "--missing-ok"});
  return staged;
}

}  // namespace rlbench::git

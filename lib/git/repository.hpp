#pragma once

// Stage 1, resolve. In: names such as "main" or "A...B", or the hashes of a CI event. Out: a
// Revision for each, and from it a Snapshot, the files that are to be built. The user's repository
// is only ever read: objects are written, and commits fetched, in the cache.

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/git/git.hpp"

namespace rlbench::git {

struct Revision {
  /// What the user typed, "work tree", or "merge base".
  std::string label;
  /// The commit's full hash. For the work tree it is HEAD's, and empty before the first commit.
  std::string commit;
  bool work_tree = false;
  /// The branch that the label names or that is checked out; empty when there is none.
  std::string branch;
  /// When it was committed and authored, in ISO 8601.
  std::string time;
  std::string author_time;
};

/// The user's repository, which is only ever read.
class Repository {
 public:
  explicit Repository(Git git) : git_(std::move(git)) {}

  /// The repository that `cwd` is in.
  [[nodiscard]] static Repository discover(const std::filesystem::path& cwd);

  /// The top of the work tree.
  [[nodiscard]] const std::filesystem::path& root() const { return git_.work_tree(); }

  /// The commit that a branch, a tag, a hash or an expression such as HEAD~2 names.
  [[nodiscard]] Revision resolve(std::string_view name) const;

  [[nodiscard]] Revision resolve_or_work_tree(std::string_view name) const {
    return name.empty() ? work_tree() : resolve(name);
  }

  [[nodiscard]] Revision work_tree() const;

  /// The merge base of two revisions. `if_unrelated` is the hint for two that have none.
  [[nodiscard]] Revision merge_base(
      const Revision& a, const Revision& b,
      const std::string& if_unrelated =
          "compare them directly, with a space in place of '...'") const;

  /// The files and whole folders of the work tree that git ignores, without final slashes.
  [[nodiscard]] std::vector<std::string> ignored_paths() const;

  [[nodiscard]] const Git& git() const { return git_; }

 private:
  Git git_;
};

}  // namespace rlbench::git

#include "lib/git/change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::git {
namespace {

// Git takes the last for "all".
constexpr std::array depths{16, 128, 1024, std::numeric_limits<int>::max()};

std::string base_name(const Change& change) {
  return change.base.empty() ? change.head + "~1" : change.base;
}

/// A shallow history can show a common ancestor that is not the latest. It is the latest when no
/// line of descent above it is cut short.
bool shows_merge_base(const Git& git, const Change& change) {
  const auto shallow =
      text::split(files::try_read(git.common_directory() / "shallow").value_or(""), '\n');
  if (shallow.empty()) {
    return true;
  }
  const auto found = git.query({"merge-base", change.base, change.head});
  if (!found) {
    return false;
  }
  const std::set<std::string> cut(shallow.begin(), shallow.end());
  return std::ranges::none_of(
      text::split(git.output({"rev-list", change.base, change.head, "^" + *found, "--"}), '\n'),
      [&](const std::string& commit) { return cut.contains(commit); });
}

bool suffices(const Git& repository, const Change& change) {
  const auto git = repository.with("GIT_NO_LAZY_FETCH", "1");
  const auto has = [&](const std::string& name) {
    return git.query({"cat-file", "-e", name + "^{commit}"}).has_value();
  };
  return has(change.head) && has(base_name(change)) &&
         (!change.from_merge_base || shows_merge_base(git, change));
}

/// Returns git's complaints when no remote has them all.
std::optional<std::string> try_fetch(const Mirror& mirror, const Git::Arguments& commits,
                                     int depth) {
  std::string complaints;
  for (const auto& remote : mirror.remotes()) {
    Git::Arguments arguments{"fetch",
                             "--quiet",
                             "--no-tags",
                             "--no-recurse-submodules",
                             fmt::format("--depth={}", depth),
                             remote};
    for (const auto& commit : commits) {
      arguments.push_back(fmt::format("{0}:refs/fetched/{0}", commit));
    }
    const auto result = mirror.git().attempt(arguments);
    if (result.exit.ok()) {
      return std::nullopt;
    }
    complaints += result.errors;
  }
  return complaints;
}

void fetch(const Mirror& mirror, const Change& change, int depth) {
  Git::Arguments commits{change.head};
  if (!change.base.empty() && change.base != change.head) {
    commits.push_back(change.base);
  }
  if (!try_fetch(mirror, commits, depth)) {
    return;
  }
  // A fork may have the one, and the base repository the other.
  for (const auto& commit : commits) {
    if (const auto complaints = try_fetch(mirror, {commit}, depth)) {
      throw Error(
          fmt::format("cannot fetch commit {}:{}", commit, text::quote_output(*complaints, 6)),
          "a private repository needs GITHUB_TOKEN with 'contents: read'; if a forced push "
          "dropped the commit, name the revisions yourself");
    }
  }
}

RevisionPair resolve(const Repository& repository, const Change& change) {
  const auto named = [&](const std::string& name) {
    auto revision = repository.resolve(name);
    revision.label = revision.commit.substr(0, 7);
    return revision;
  };
  if (change.base.empty() && !repository.git().query({"cat-file", "-e", base_name(change)})) {
    throw Error(fmt::format("commit {} is the first, so it has no base", change.head),
                "the next push can be compared with it");
  }
  RevisionPair revisions{
      .repository = repository, .base = named(base_name(change)), .head = named(change.head)};
  if (change.from_merge_base) {
    revisions.target = revisions.base;
    revisions.base = repository.merge_base(revisions.base, revisions.head);
  }
  return revisions;
}

}  // namespace

RevisionPair resolve_names(const Repository& repository, const std::string& base,
                           const std::string& head) {
  const auto dots = base.find("..");
  // ":/text" searches commit messages, which may hold dots.
  if (dots == std::string::npos || base.starts_with(":/")) {
    return {.repository = repository,
            .base = repository.resolve(base),
            .head = repository.resolve_or_work_tree(head)};
  }
  if (!head.empty()) {
    throw Error(fmt::format("the range '{}' already names both sides", base),
                fmt::format("leave out '{}'", head));
  }
  const bool from_merge_base = base.substr(dots).starts_with("...");
  // As in git, a missing end of a range is HEAD.
  const auto end = [&](const std::string& name) {
    return repository.resolve(name.empty() ? "HEAD" : name);
  };
  const auto left = end(base.substr(0, dots));
  const auto right = end(base.substr(dots + (from_merge_base ? 3 : 2)));
  return {.repository = repository,
          .base = from_merge_base ? repository.merge_base(left, right) : left,
          .head = right};
}

RevisionPair fetch_change(const Change& change, const cache::Cache& cache,
                          progress::Progress& progress) {
  const auto checkout = nearby_checkout();
  // Before 2.45, git cannot look for a commit in a partial clone without fetching it into there.
  if (checkout && !checkout->query({"config", "--get-regexp", R"(^remote\..*\.promisor$)"}) &&
      suffices(*checkout, change)) {
    return resolve(Repository(*checkout), change);
  }
  const auto mirror = std::make_shared<const Mirror>(cache, checkout, change.host);
  progress.begin("Fetching base and head");
  try {
    if (change.from_merge_base) {
      for (const int depth : depths) {
        fetch(*mirror, change, depth);
        if (shows_merge_base(mirror->git(), change)) {
          break;
        }
      }
    } else {
      fetch(*mirror, change, change.base.empty() ? 2 : 1);
    }
  } catch (...) {
    progress.finish("failed");
    throw;
  }
  progress.finish("done");
  auto revisions = resolve(Repository(mirror->git()), change);
  revisions.mirror = mirror;
  if (checkout) {  // It knows where its submodules are, and how to reach their servers.
    revisions.repository = Repository(checkout->reading(mirror->git().git_directory() / "objects"));
  }
  return revisions;
}

}  // namespace rlbench::git

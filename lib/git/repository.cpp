#include "lib/git/repository.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::git {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> object_named(const Git& git, const std::string& name) {
  auto hash = git.query({"rev-parse", "--verify", "--quiet", "--end-of-options", name});
  return hash && !hash->starts_with('^') ? hash : std::nullopt;
}

/// The part of a revision's name before any ~, ^ or @{.
std::string start_of(const std::string& name) {
  return name.substr(0, std::min(name.find_first_of("~^"), name.find("@{")));
}

/// Git would take the tag, where the user may well mean the branch.
void refuse_branch_and_tag(const Git& git, const std::string& name) {
  const auto start = start_of(name);
  const auto tag = object_named(git, "refs/tags/" + start + "^{commit}");
  const auto branch = tag ? object_named(git, "refs/heads/" + start) : std::nullopt;
  if (branch && branch != tag) {
    throw Error(
        fmt::format("revision '{}' is ambiguous: '{}' is both a branch and a tag", name, start),
        fmt::format("write 'heads/{0}' or 'tags/{0}'", name));
  }
}

std::string branch_named(const Git& git, const std::string& name) {
  const auto full =
      git.query({"rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name})
          .value_or("");
  for (const std::string_view prefix : {"refs/heads/", "refs/remotes/"}) {
    if (full.starts_with(prefix)) {
      return full.substr(prefix.size());
    }
  }
  return {};
}

Revision describe(const Git& git, std::string label, const std::string& commit) {
  const auto times = text::split(git.output({"log", "-1", "--format=%cI %aI", commit, "--"}), ' ');
  return {.label = std::move(label),
          .commit = commit,
          .time = times.empty() ? "" : times.front(),
          .author_time = times.empty() ? "" : times.back()};
}

bool is_shallow(const Git& git) {
  return git.query({"rev-parse", "--is-shallow-repository"}) == "true";
}

bool is_hash(std::string_view name) {
  return name.size() >= 7 &&
         std::ranges::all_of(name, [](unsigned char digit) { return std::isxdigit(digit) != 0; });
}

/// The remote that `name` starts with, else the likeliest one.
std::string remote_for(const Git& git, std::string_view name) {
  const auto remotes = text::split(git.output({"remote"}), '\n');
  for (const auto& remote : remotes) {
    if (name.starts_with(remote + "/")) {
      return remote;
    }
  }
  return remotes.empty() || std::ranges::contains(remotes, "origin") ? "origin" : remotes.front();
}

/// What brings `start`, a name with no ~ or ^, into a shallow clone.
std::string fetch_command(const Git& git, const std::string& start, bool with_history) {
  const auto remote = remote_for(git, start);
  if (is_hash(start) && start.size() < 40) {  // A server answers only to whole hashes.
    return fmt::format("git fetch --unshallow {}", text::shell_word(remote));
  }
  // A shallow clone tracks one branch, so only an explicit destination creates the name.
  auto refspec = fmt::format("{0}:{0}", start);
  if (is_hash(start)) {
    refspec = start;
  } else if (start.starts_with(remote + "/")) {
    refspec = fmt::format("{}:refs/remotes/{}", start.substr(remote.size() + 1), start);
  }
  return fmt::format("git fetch {} {} {}{}", with_history ? "--unshallow" : "--depth=1",
                     text::shell_word(remote), refspec.starts_with('-') ? "-- " : "",
                     text::shell_word(refspec));
}

/// "did you mean ...?" for `start` followed by `rest`, or nothing.
std::string near_ref_hint(const Git& git, const std::string& start, const std::string& rest) {
  auto refs = text::split(git.output({"for-each-ref", "--format=%(refname:short)"}), '\n');
  refs.emplace_back("HEAD");
  const auto tracking = remote_for(git, start) + "/" + start;
  const auto near = std::ranges::contains(refs, tracking) ? tracking : nearest(start, refs);
  return near ? fmt::format("did you mean '{}{}'?", *near, rest) : "";
}

Error unknown_revision(const Git& git, const std::string& name) {
  const auto start = start_of(name);
  const auto rest = name.substr(start.size());
  const bool start_exists = !rest.empty() && object_named(git, start + "^{commit}");
  if (start == "HEAD" && !start_exists) {
    return Error(fmt::format("revision '{}' does not exist: this branch has no commits yet", name),
                 "make a first commit, or name another revision");
  }
  if (git.attempt({"rev-parse", "--verify", "--end-of-options", start})
          .errors.contains("is ambiguous")) {
    return Error(fmt::format("revision '{}' is ambiguous", name), "give more of its hash");
  }
  const auto near = start_exists ? "" : near_ref_hint(git, start, rest);
  if (is_shallow(git) && !start.empty()) {
    const auto fetch = start_exists ? fmt::format("git fetch --unshallow {}",
                                                  text::shell_word(remote_for(git, start)))
                                    : fetch_command(git, start, !rest.empty());
    return Error(fmt::format("revision '{}' is not in this shallow clone{}", name,
                             near.empty() ? "" : " (" + near + ")"),
                 fetch);
  }
  if (start_exists) {
    return Error(fmt::format("revision '{}' is not in the history of '{}'", name, start),
                 fmt::format("'git log --oneline {}' shows that history", text::shell_word(start)));
  }
  return Error(
      fmt::format("revision '{}' is not in this repository", name),
      near.empty() ? "name a branch, a tag or a commit; 'git fetch' brings in new ones" : near);
}

Error no_repository(const fs::path& cwd, const std::string& reason) {
  if (reason.contains("dubious ownership") || reason.contains("unsafe repository")) {
    const auto command = reason.find("git config --global");
    return Error(
        fmt::format("git refuses the repository at '{}': another user owns it", cwd.string()),
        command == std::string::npos
            ? "if you trust it, add it to git's safe.directory setting"
            : "if you trust it: " + text::split(reason.substr(command), '\n').front());
  }
  if (reason.contains("not a git repository")) {
    return Error(fmt::format("'{}' is not in a git repository", cwd.string()),
                 "run rlbench inside the repository that you want to measure");
  }
  if (reason.contains("work tree")) {
    return Error(fmt::format("'{}' is in a git directory, not in a work tree", cwd.string()),
                 "run rlbench in a checkout; 'git worktree add' makes one from a bare repository");
  }
  return Error(fmt::format("git cannot open the repository at '{}':{}", cwd.string(),
                           text::quote_output(reason, 8)),
               "mend what git reports, and run again");
}

}  // namespace

Repository Repository::discover(const fs::path& cwd) {
  const auto git = Git::find(cwd, process::current_environment());
  if (!git) {
    throw no_repository(cwd, git.error());
  }
  return Repository(*git);
}

Revision Repository::resolve(std::string_view name) const {
  // A partial clone would fetch an unknown hash into the user's repository.
  const auto git = git_.with("GIT_NO_LAZY_FETCH", "1");
  const std::string label(name);
  // In two steps, because ":/message" would take ^{commit} as a part of the message.
  const auto object = object_named(git, label);
  const auto commit = object ? object_named(git, *object + "^{commit}") : std::nullopt;
  if (!commit) {
    if (object && git.query({"cat-file", "-e", *object})) {
      throw Error(fmt::format("revision '{}' names a file or a folder, not a commit", label),
                  "name a branch, a tag or a commit");
    }
    throw unknown_revision(git, label);
  }
  refuse_branch_and_tag(git, label);
  auto revision = describe(git, label, *commit);
  revision.branch = branch_named(git, label);
  return revision;
}

Revision Repository::work_tree() const {
  const auto head = object_named(git_, "HEAD^{commit}");
  auto revision = head ? describe(git_, "work tree", *head) : Revision{.label = "work tree"};
  revision.work_tree = true;
  revision.branch = git_.query({"symbolic-ref", "--quiet", "--short", "HEAD"}).value_or("");
  return revision;
}

std::vector<std::string> Repository::ignored_paths() const {
  auto paths = text::split(
      git_.output({"ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"}),
      '\0');
  for (auto& path : paths) {
    path = text::trimmed(path, "/");
  }
  return paths;
}

Revision Repository::merge_base(const Revision& a, const Revision& b,
                                const std::string& if_unrelated) const {
  if (const auto commit = git_.query({"merge-base", a.commit, b.commit})) {
    return describe(git_, "merge base", *commit);
  }
  if (is_shallow(git_)) {
    throw Error(
        fmt::format("the merge base of '{}' and '{}' is not in this shallow clone", a.label,
                    b.label),
        fmt::format("git fetch --unshallow {}", text::shell_word(remote_for(git_, a.label))));
  }
  throw Error(fmt::format("'{}' and '{}' have no common ancestor", a.label, b.label), if_unrelated);
}

}  // namespace rlbench::git

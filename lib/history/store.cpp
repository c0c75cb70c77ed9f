#include "lib/history/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <random>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/json/read.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::history {
namespace {

namespace fs = std::filesystem;
using git::Git;

std::string dashboard() {
  const auto& files = text::embedded_files();
  return text::replaced(files.at("lib/history/dashboard.html"), "@dashboard.js@",
                        files.at("lib/history/dashboard.js"));
}

// Someone wins every race, so this many jobs can push at once.
constexpr int max_pushes = 20;
// A refusal that no other push explains is a lock or a hiccup at first, and then a rule.
constexpr int max_unexplained = 3;

Error git_failure(const std::string& action, const process::Captured& result) {
  return Error(fmt::format("cannot {}:{}", action, text::quote_output(result.errors, 8)),
               "the job needs GITHUB_TOKEN with 'permissions: contents: write', and the branch "
               "must accept pushes");
}

/// Empty when the remote has no such branch.
std::string fetch_tip(const Git& git, const std::string& remote, const std::string& ref) {
  const auto listed = git.attempt({"ls-remote", "--exit-code", remote, ref});
  if (listed.exit.status == 2) {
    return {};
  }
  const auto fetched =
      listed.exit.ok() ? git.attempt({"fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
                                      "--depth=1", remote, fmt::format("+{}:refs/tip", ref)})
                       : listed;
  if (!fetched.exit.ok()) {
    throw git_failure("fetch " + ref, fetched);
  }
  return git.output({"rev-parse", "--verify", "refs/tip"});
}

fs::path inside_branch(const fs::path& directory) {
  const auto path = (directory / "data.js").lexically_normal();
  if (path.is_absolute() || *path.begin() == "..") {
    throw Error(fmt::format("--dir '{}' is not inside the branch", directory.string()),
                "with --push, give a path from the branch's root, such as dev/bench");
  }
  return path.parent_path();
}

/// Returns the new commit.
std::string commit_on(Git git, const std::string& tip, const Place& place,
                      const CommitResults& results, Addition& addition) {
  const auto data = (place.directory / "data.js").string();
  const auto page = (place.directory / "index.html").string();
  const auto has = [&](const std::string& path) {
    return !tip.empty() && git.query({"rev-parse", "--verify", "--quiet", tip + ':' + path});
  };
  const auto stage = [&](const std::string& path, std::string_view content) {
    git.run(
        {"update-index", "--add", "--cacheinfo",
         fmt::format("100644,{},{}", git.output({"hash-object", "-w", "--stdin"}, content), path)});
  };
  addition = add(
      has(data) ? std::optional(git.output({"cat-file", "blob", tip + ':' + data})) : std::nullopt,
      data, results);
  git.run({"read-tree", tip.empty() ? "--empty" : tip});
  stage(data, addition.text);
  if (place.replace_dashboard || !has(page)) {
    stage(page, dashboard());
  }
  for (const char* role : {"AUTHOR", "COMMITTER"}) {
    git = git.with(fmt::format("GIT_{}_NAME", role), "rlbench")
              .with(fmt::format("GIT_{}_EMAIL", role), "rlbench@localhost");
  }
  Git::Arguments arguments{"commit-tree", git.output({"write-tree"})};
  if (!tip.empty()) {
    arguments.insert(arguments.end(), {"-p", tip});
  }
  return git.output(arguments,
                    fmt::format("Add {} results for {}\n", results.suite, results.commit.id));
}

}  // namespace

Addition add_in_folder(const Place& place, const CommitResults& results) {
  files::make_directories(place.directory);
  const files::Descriptor lock(::open(place.directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    process::wait_for({}, process::after(0.05));
  }
  const auto data = place.directory / "data.js";
  const auto page = place.directory / "index.html";
  const auto has = [](const fs::path& file) { return fs::exists(fs::symlink_status(file)); };
  auto addition = add(has(data) ? std::optional(json::read_bounded(data)) : std::nullopt,
                      data.string(), results);
  files::write_atomically(data, addition.text);
  if (place.replace_dashboard || !has(page)) {
    files::write_atomically(page, dashboard());
  }
  return addition;
}

Addition add_on_branch(const git::Mirror& mirror, const std::string& branch, const Place& place,
                       const CommitResults& results, progress::Progress& progress) {
  const auto& git = mirror.git();
  const auto& remote = mirror.remotes().front();
  const auto ref = "refs/heads/" + branch;
  if (!git.query({"check-ref-format", ref})) {
    throw Error(fmt::format("--branch '{}' is not a branch's name", branch),
                "give one like gh-pages");
  }
  const Place inside{.directory = inside_branch(place.directory),
                     .replace_dashboard = place.replace_dashboard};
  std::mt19937 random(std::random_device{}());
  auto tip = fetch_tip(git, remote, ref);
  for (int pushes = 1, unexplained = 0;; ++pushes) {
    Addition addition;
    const auto commit = commit_on(git, tip, inside, results, addition);
    const auto pushed = git.attempt(
        {"push", "--quiet", "--recurse-submodules=no", remote, fmt::format("{}:{}", commit, ref)});
    if (pushed.exit.ok()) {
      return addition;
    }
    // At random, so that the losers of a race do not meet again.
    process::wait_for({},
                      process::after(std::uniform_real_distribution(0.05, 0.3 * pushes)(random)));
    const auto parent = std::exchange(tip, fetch_tip(git, remote, ref));
    unexplained += static_cast<int>(tip == parent);
    if (pushes == max_pushes || unexplained == max_unexplained) {
      throw git_failure("push to " + branch, pushed);
    }
    progress.note(tip == parent
                      ? "The push was refused; trying again"
                      : fmt::format("Another push reached {} first; adding to it", branch));
  }
}

}  // namespace rlbench::history

#include "lib/git/submodule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <system_error>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/text/digest.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::git {
namespace {

namespace fs = std::filesystem;

using Settings = std::vector<std::pair<std::string, std::string>>;

Settings settings(const Git& git, const Git::Arguments& arguments) {
  Settings result;
  for (const auto& line : text::split(git.query(arguments).value_or(""), '\0')) {
    const auto end = line.find('\n');
    result.emplace_back(line.substr(0, end),
                        end == std::string::npos ? "true" : line.substr(end + 1));
  }
  return result;
}

void read_gitmodules(const Git& git, const std::string& tree, std::vector<Submodule>& submodules) {
  const auto listed = settings(git, {"config", "-z", "--blob", tree + ":.gitmodules", "--list"});
  std::map<std::string, std::string> values(listed.begin(), listed.end());
  constexpr std::string_view section = "submodule.";
  for (const auto& [key, value] : listed) {
    const auto found = std::ranges::find(submodules, value, &Submodule::path);
    if (key.starts_with(section) && key.ends_with(".path") && found != submodules.end()) {
      const auto stem = key.substr(0, key.rfind('.'));
      found->name = stem.substr(std::min(section.size(), stem.size()));
      found->url = values[stem + ".url"];
      found->optional = values[stem + ".update"] == "none";
    }
  }
}

bool has_commit(const Git& git, const std::string& commit) {
  return git.with("GIT_NO_LAZY_FETCH", "1")
      .query({"cat-file", "-e", commit + "^{tree}"})
      .has_value();
}

/// Git keeps a submodule's repository under its name, even after it is moved or removed.
std::optional<Git> find_nearby(const Git& parent, const Submodule& submodule) {
  if (auto present = checked_out(parent, submodule.path);
      present && has_commit(*present, submodule.commit)) {
    return present;
  }
  for (const auto& home : {parent.git_directory(), parent.common_directory()}) {
    const auto kept = home / "modules" / (submodule.name.empty() ? submodule.path : submodule.name);
    if (std::error_code ignored; fs::is_directory(kept, ignored)) {
      if (Git git(kept, kept); has_commit(git, submodule.commit)) {
        return git;
      }
    }
  }
  return std::nullopt;
}

std::string url_of(const Git& parent, const Submodule& submodule) {
  const auto url =
      parent.query({"config", "submodule." + submodule.name + ".url"}).value_or(submodule.url);
  const auto branch = parent.query({"symbolic-ref", "--quiet", "--short", "HEAD"}).value_or("");
  const auto remote = parent.query({"config", "branch." + branch + ".remote"}).value_or("origin");
  return resolve_url(
      parent.query({"config", "remote." + remote + ".url"}).value_or(parent.work_tree().string()),
      url);
}

Git fetch(const Git& parent, const Submodule& submodule, const fs::path& store,
          std::vector<cache::CacheLease>& leases) {
  const auto url = url_of(parent, submodule);
  // One commit to an entry: a finished one never changes under another run.
  auto lease = cache::CacheLease::lock(store / text::short_digest(submodule.commit));
  // Its own submodules may have relative URLs. The origin is never written down: it may hold a
  // token.
  auto git = with_access(Git(lease.path() / "git", lease.path()), parent)
                 .configured("remote.origin.url", url);
  const auto mark = lease.path() / cache::completion_mark;
  if (!fs::exists(mark) || !has_commit(git, submodule.commit)) {
    cache::remove_folder(lease.path());
    files::make_directories(lease.path());
    git.run({"init", "--quiet", "--template=",
             submodule.commit.size() == 40 ? "--object-format=sha1" : "--object-format=sha256"});
    auto result = git.attempt(
        {"fetch", "--no-write-fetch-head", "--no-tags", "--depth=1", "origin", submodule.commit});
    if (!result.exit.ok()) {  // Some servers give out only what a branch or a tag leads to.
      result = git.attempt({"fetch", "--quiet", "--no-write-fetch-head", "--tags", "origin",
                            "+refs/heads/*:refs/remotes/origin/*"});
    }
    if (!has_commit(git, submodule.commit)) {
      lease.erase();
      throw Error(fmt::format("cannot fetch commit {} of submodule '{}' from '{}'{}",
                              submodule.commit, submodule.path, text::without_credentials(url),
                              result.exit.ok() ? ": it is not there"
                                               : ":" + text::quote_output(result.errors, 5)),
                  fmt::format("check that it was pushed, and that this works: git submodule update "
                              "--init --recursive -- {}",
                              text::shell_word(submodule.path)));
    }
    files::write_atomically(mark, "");
  }
  lease.unlock();
  leases.push_back(std::move(lease));
  return git;
}

}  // namespace

std::vector<Submodule> submodules_in(const Git& git, const std::string& tree) {
  constexpr std::string_view link = "160000 commit ";
  std::vector<Submodule> submodules;
  // With -d, ls-tree lists folders and submodules, and no files.
  for (const auto& line : text::split(git.output({"ls-tree", "-r", "-d", "-z", tree}), '\0')) {
    if (line.starts_with(link)) {
      const auto tab = line.find('\t');
      submodules.push_back(
          {.path = line.substr(tab + 1), .commit = line.substr(link.size(), tab - link.size())});
    }
  }
  if (!submodules.empty()) {
    read_gitmodules(git, tree, submodules);
  }
  return submodules;
}

std::optional<Git> checked_out(const Git& parent, const std::string& path) {
  const auto folder = parent.work_tree() / path;
  if (std::error_code ignored; !fs::exists(folder / ".git", ignored)) {
    return std::nullopt;
  }
  // Named outright, so that a broken one is an error and git does not fall back on the parent.
  auto environment = without_repository(process::current_environment());
  environment["GIT_DIR"] = (folder / ".git").string();
  environment["GIT_WORK_TREE"] = folder.string();
  const auto git = Git::find(folder, std::move(environment));
  if (!git) {
    throw Error(fmt::format("git cannot open the repository in '{}':{}", folder.string(),
                            text::quote_output(git.error(), 5)),
                "mend it, or empty that folder");
  }
  return *git;
}

std::optional<Git> locate(const Git& parent, const Submodule& submodule, const fs::path& store,
                          std::vector<cache::CacheLease>& leases) {
  if (auto nearby = find_nearby(parent, submodule)) {
    return nearby;
  }
  if (submodule.url.empty() || submodule.optional) {
    return std::nullopt;
  }
  return fetch(parent, submodule, store, leases);
}

Git with_access(Git git, const Git& parent) {
  for (const auto& [key, value] :
       settings(parent, {"config", "-z", "--local", "--includes", "--get-regexp",
                         R"(^(http|url|credential|protocol)\.|^core\.sshcommand$)"})) {
    git = git.configured(key, value);
  }
  return git;
}

std::string resolve_url(std::string parent, std::string_view url) {
  if (!url.starts_with("./") && !url.starts_with("../")) {
    return std::string(url);
  }
  while (parent.ends_with('/')) {
    parent.pop_back();
  }
  char joint = '/';
  while (url.starts_with("./") || url.starts_with("../")) {
    // The colon is that of user@host:path.
    if (const auto cut = parent.find_last_of("/:");
        url.starts_with("../") && cut != std::string::npos) {
      joint = parent[cut];
      parent.resize(cut);
    }
    url.remove_prefix(url.find('/') + 1);
  }
  return fmt::format("{}{}{}", parent, joint, url);
}

}  // namespace rlbench::git

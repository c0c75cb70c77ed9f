#include "lib/git/git.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::git {
namespace {

namespace fs = std::filesystem;

std::string chomp(std::string text) {
  if (text.ends_with('\n')) {
    text.pop_back();
  }
  return text;
}

}  // namespace

Git::Git(fs::path git_directory, fs::path work_tree)
    : git_directory_(std::move(git_directory)),
      work_tree_(std::move(work_tree)),
      environment_(without_repository(process::current_environment())) {
  environment_["LC_ALL"] = "C";
  environment_["GIT_TERMINAL_PROMPT"] = "0";
  // Otherwise merely looking at a submodule rewrites its index.
  environment_["GIT_OPTIONAL_LOCKS"] = "0";
}

std::expected<Git, std::string> Git::find(const fs::path& directory,
                                          process::Environment environment) {
  if (process::find_program("git", environment).empty()) {
    throw Error("git is not on PATH", "install git and run again");
  }
  environment["LC_ALL"] = "C";
  const auto found =
      process::capture({.arguments = {"git", "rev-parse", "--absolute-git-dir", "--show-toplevel"},
                        .directory = directory,
                        .environment = std::move(environment)});
  const auto lines = text::split(found.output, '\n');
  if (!found.exit.ok() || lines.size() != 2) {
    return std::unexpected(found.errors);
  }
  return Git(lines[0], lines[1]);
}

Git Git::with(const std::string& name, const std::string& value) const {
  Git copy = *this;
  copy.environment_[name] = value;
  return copy;
}

Git Git::configured(const std::string& key, const std::string& value) const {
  Git copy = *this;
  auto& count = copy.environment_["GIT_CONFIG_COUNT"];
  const long index = std::strtol(count.c_str(), nullptr, 10);
  count = std::to_string(index + 1);
  copy.environment_[fmt::format("GIT_CONFIG_KEY_{}", index)] = key;
  copy.environment_[fmt::format("GIT_CONFIG_VALUE_{}", index)] = value;
  return copy;
}

Git Git::reading(const fs::path& store) const {
  Git copy = *this;
  auto& list = copy.environment_["GIT_ALTERNATE_OBJECT_DIRECTORIES"];
  // Git splits the list at colons outside quotes.
  list += fmt::format("{}\"{}\"", list.empty() ? "" : ":", text::escaped(store.string(), R"("\)"));
  return copy;
}

Git Git::in(const fs::path& work_tree) const {
  Git copy = *this;
  copy.work_tree_ = work_tree;
  return copy;
}

process::Captured Git::attempt(const Arguments& arguments, std::string_view input) const {
  process::Command command{
      .arguments = {"git"}, .directory = work_tree_, .environment = environment_};
  command.environment["GIT_DIR"] = git_directory_.string();
  command.environment["GIT_WORK_TREE"] = work_tree_.string();
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=", "core.splitIndex=false",
        "core.sparseCheckout=false", "index.sparse=false", "core.safecrlf=false",
        "core.ignoreStat=false", "submodule.recurse=false", "gc.auto=0", "maintenance.auto=false",
        "log.showSignature=false"}) {
    command.arguments.insert(command.arguments.end(), {"-c", setting});
  }
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return process::capture(command, input);
}

std::optional<std::string> Git::query(const Arguments& arguments) const {
  auto result = attempt(arguments);
  return result.exit.ok() ? std::optional(chomp(std::move(result.output))) : std::nullopt;
}

std::string Git::output(const Arguments& arguments, std::string_view input) const {
  auto result = attempt(arguments, input);
  if (result.exit.ok()) {
    return chomp(std::move(result.output));
  }
  const auto message =
      fmt::format("git {} {} in '{}':{}", arguments.front(), result.exit.describe(),
                  work_tree_.string(), text::quote_output(result.errors, 8));
  const bool disk_full = result.errors.contains("No space left") ||
                         result.errors.contains("quota exceeded") ||
                         result.errors.contains("unable to write");
  throw Error(message, disk_full ? os_error("write", ENOSPC).hint()
                                 : "mend what git reports, and run again");
}

void Git::run(const Arguments& arguments, std::string_view input) const {
  static_cast<void>(output(arguments, input));
}

fs::path Git::common_directory() const {
  const auto pointer = files::try_read(git_directory_ / "commondir");
  return pointer ? fs::weakly_canonical(git_directory_ / chomp(*pointer)) : git_directory_;
}

process::Environment without_repository(process::Environment environment) {
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
        "GIT_PREFIX", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG",
        "GIT_REPLACE_REF_BASE", "GIT_INTERNAL_SUPER_PREFIX"}) {
    environment.erase(name);
  }
  return environment;
}

}  // namespace rlbench::git

#include "lib/builds/python.hpp"

#include <fmt/format.h>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/process/run.hpp"
#include "lib/process/secrets.hpp"
#include "lib/progress/logged_run.hpp"
#include "lib/text/digest.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::builds {
namespace {

std::filesystem::path find_python(const std::filesystem::path& work_tree,
                                  const process::Environment& outer) {
  if (!outer.contains("VIRTUAL_ENV") && process::find_program("pytest", outer).empty()) {
    for (const auto& own : {work_tree / ".venv/bin/python3", work_tree / "venv/bin/python3"}) {
      if (std::error_code unreadable; !work_tree.empty() && exists(own, unreadable)) {
        return own;
      }
    }
  }
  auto python = process::find_program("python3", outer);
  if (python.empty()) {
    throw Error("python3 is not on PATH, and the suite's `install` needs it",
                "install Python, or activate an environment");
  }
  return python;
}

/// Whether a file can say what a project depends on.
bool declares_dependencies(const std::string& path, const std::string& install) {
  const auto name = path.substr(path.rfind('/') + 1);
  return name == "pyproject.toml" || name == "setup.py" || name == "setup.cfg" ||
         name.ends_with(".lock") || name == "pylock.toml" || install.contains(path) ||
         ((path.contains("requirements") || path.contains("constraints")) &&
          (name.ends_with(".txt") || name.ends_with(".in")));
}

}  // namespace

PythonPackages::PythonPackages(cache::Cache& cache, const git::Snapshot& snapshot,
                               const std::string& install, const std::filesystem::path& work_tree,
                               const process::Environment& outer, std::string_view label,
                               progress::Progress& progress)
    : python_(find_python(work_tree, outer)) {
  leases_.push_back(cache::CacheLease::lock(cache.root() / cache::part::packages / "uv"));
  const auto tools = leases_.back().path();
  files::make_directories(tools);
  leases_.back().unlock();
  const auto own = process::capture(
      {.arguments = installer({"describe"}), .directory = tools, .environment = outer});
  if (!own.exit.ok()) {
    throw Error(fmt::format("'{}' {}{}", python_.string(), own.exit.describe(),
                            text::quote_output(own.errors)),
                "`install` needs Python 3.8 or later");
  }
  const auto declared =
      snapshot.digest_of([&](const auto& path) { return declares_dependencies(path, install); });
  leases_.push_back(cache::CacheLease::lock(cache.root() / cache::part::environments /
                                            text::short_digest(own.output + declared + install)));
  // The versions of the last revision are kept where its declarations allow, so that two sides
  // differ only in what they declare.
  const auto preferred = tools / ("pins-" + text::short_digest(work_tree.string()));
  if (!exists(folder() / cache::completion_mark)) {
    progress.begin(fmt::format("Installing the dependencies of {}", label));
    cache::remove_folder(folder());
    const cache::Scratch checkout(cache.root() / cache::part::scratch);
    snapshot.extract(checkout.path());
    snapshot.add_git_folders(checkout.path());
    std::vector<std::string> arguments{"dependencies", folder().string(), preferred.string()};
    for (const auto& words : text::shell_commands(install)) {
      for (const auto& word : words) {
        arguments.push_back(word.value);
      }
    }
    const auto ran = progress::run_logged({.arguments = installer(arguments),
                                           .directory = checkout.path(),
                                           .environment = process::with_installer_secrets(outer)},
                                          {}, progress);
    progress.finish(ran.exit.ok() ? "done" : "failed");
    if (!ran.exit.ok()) {
      throw Error(fmt::format("cannot install the dependencies of {}:{}", label,
                              text::quote_output(ran.tail, 30)),
                  "mend the suite's `install`, or delete it to use the packages that you have");
    }
    files::write_atomically(folder() / cache::completion_mark, "");
  }
  files::write_atomically(preferred, files::read(folder() / "pins.txt"));
  leases_.back().unlock();
}

std::vector<std::string> PythonPackages::installer(
    const std::vector<std::string>& arguments) const {
  std::vector<std::string> words{
      python_.string(), "-c",
      std::string(text::embedded_files().at("lib/builds/python/install.py")),
      leases_.front().path().string()};
  words.append_range(arguments);
  return words;
}

std::vector<std::string> PythonPackages::project_installer() const {
  return installer({"projects", folder().string()});
}

process::Environment PythonPackages::added_to(process::Environment environment) const {
  const auto own = environment["RLBENCH_BUILD_DIR"] + "/site";
  const auto shared = (folder() / "site-packages").string();
  const auto installed = environment["RLBENCH_PYTHON_INSTALLED"] = own + ':' + shared;
  auto& search_path = environment["PYTHONPATH"];
  search_path = installed + (search_path.empty() ? "" : ':' + search_path);
  environment["PATH"] = fmt::format("{}/bin:{}/bin:{}:{}", own, shared,
                                    python_.parent_path().string(), environment["PATH"]);
  return environment;
}

}  // namespace rlbench::builds

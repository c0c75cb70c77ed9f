#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "lib/commands/commands.hpp"
#include "lib/commands/init_check.hpp"
#include "lib/files/files.hpp"
#include "lib/git/snapshot.hpp"
#include "lib/init/detect.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/text.hpp"

namespace rlbench::commands {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view workflow_name = ".github/workflows/rlbench.yml";

/// Writes a new file. Returns false, and changes nothing, when there is anything of that name.
bool create(const fs::path& root, std::string_view name, const std::string& content,
            const Context& context) {
  const auto file = root / name;
  if (fs::exists(fs::symlink_status(file))) {
    context.say(fmt::format("Kept {}, which exists.", name));
    return false;
  }
  files::make_directories(file.parent_path());
  const auto action = fmt::format("write '{}'", file.string());
  std::ofstream output(file, std::ios::noreplace);
  if (!output) {
    throw os_error(action);
  }
  if (!(output << content).flush()) {
    const int cause = errno;
    fs::remove(file);
    throw os_error(action, cause);
  }
  context.say(fmt::format("Wrote {}.", name));
  return true;
}

/// A workflow that has the action as a step; empty if none has.
std::string workflow_among(const init::Files& files) {
  for (const auto& [path, content] : files) {
    if (path.starts_with(".github/workflows/") &&
        std::ranges::any_of(text::split(content, '\n'), [](const std::string& line) {
          return line.contains("/rlbench@") && line.find("uses:") < line.find('#');
        })) {
      return path;
    }
  }
  return {};
}

void say_what_was_found(const init::ProjectScan& scan, const init::DetectedConfig& detected,
                        const Context& context) {
  for (const auto& suite : detected.suites) {
    context.say(fmt::format("Found the suite '{}', of kind {}{}{}.", suite.name, suite.kind,
                            suite.benchmarks.empty() ? "" : ", in ",
                            fmt::join(suite.benchmarks, ", ")));
  }
  if (detected.suites.empty()) {
    context.say("Found no suite of a kind that rlbench knows; 'rlbench init --help' lists them.");
  }
  for (const auto& part : detected.ungated) {
    context.say("Not gated: " + part);
  }
  if (scan.unnameable > 0) {
    context.say(
        fmt::format("Passed over files whose names are not printable text: {}.", scan.unnameable));
  }
}

/// Asks CMake in a copy of the work tree, since configuring may write among the sources.
std::vector<init::CmakeProgram> ask_cmake(const git::Repository& repository, const fs::path& top,
                                          const std::vector<std::string>& flags,
                                          progress::Progress& progress) {
  auto cache = cache::Cache::open();
  const cache::Scratch scratch(cache.root() / cache::part::scratch);
  const git::Snapshot snapshot(repository, repository.work_tree(), cache);
  const auto checkout = scratch.path() / "src";
  snapshot.extract(checkout);
  snapshot.add_git_folders(checkout);
  return init::query_cmake(checkout, scratch.path() / "build", top, flags, progress);
}

/// Empty when the clone does not know it.
std::string default_branch(const git::Repository& repository) {
  const auto name = repository.git().query({"symbolic-ref", "--short", "refs/remotes/origin/HEAD"});
  return name ? name->substr(name->find('/') + 1) : "";
}

/// Whether a suite that the user may have edited stands for the one that was found.
bool stands_for(const config::SuiteConfig& kept, const init::DetectedSuite& found) {
  const bool one_of_several = found.compiled || (found.kind == "go" && found.name != "go");
  return kept.kind == found.kind &&
         (!one_of_several || kept.name == found.name || kept.run.contains(found.name));
}

void print_missing_suites(const fs::path& root, const init::DetectedConfig& detected,
                          const Context& context) {
  const auto kept = config::read_config(root, suite::kind_keys()).value_or(config::Config()).suites;
  for (const auto& found : detected.suites) {
    if (std::ranges::none_of(kept, [&](const auto& each) { return stands_for(each, found); })) {
      context.say(fmt::format("It lacks the suite '{}'. To gate that, add:", found.name));
      context.print("\n" + init::suite_text(found, detected) + "\n");
    }
  }
}

}  // namespace

int init(const InitOptions& options, const Context& context) {
  const auto& action = options.action;
  const auto repository = git::Repository::discover(fs::current_path());
  const auto listed =
      repository.git().output({"ls-files", "-z", "--cached", "--others", "--exclude-standard"});
  const auto scan = init::scan_project(repository.root(), text::split(listed, '\0'));
  const auto detected = init::detect(scan.files, [&](const auto& top, const auto& flags) {
    return ask_cmake(repository, top, flags, context.progress);
  });
  const auto config = init::config_text(detected);
  const auto workflow = init::workflow_text(detected, action, default_branch(repository));
  say_what_was_found(scan, detected, context);

  std::vector<std::string> steps;
  if (create(repository.root(), config::file_name, config, context)) {
    if (detected.suites.empty()) {
      steps.emplace_back("In rlbench.toml, uncomment the [[suite]] and give it your commands.");
    }
    steps.append_range(detected.notes);
  } else {
    print_missing_suites(repository.root(), detected, context);
  }
  steps.emplace_back(options.check ? "'rlbench compare HEAD' judges your edits."
                                   : "'rlbench init --check' runs each benchmark once, and "
                                     "'rlbench compare HEAD' judges your edits.");
  if (const auto existing = workflow_among(scan.files); !existing.empty()) {
    context.say(fmt::format("Kept {}, which runs rlbench.", existing));
  } else if (create(repository.root(), workflow_name, workflow, context)) {
    if (action == init::placeholder_action) {
      steps.push_back(fmt::format(
          "In the workflow, replace {} with the repository and revision of rlbench that you use.",
          action));
    }
    steps.emplace_back(
        "Check that the workflow installs all that your benchmarks need, and commit the files.");
  }
  context.say("");
  context.say("Next:");
  for (const auto& step : steps) {
    for (const auto& line : text::split("- " + step, '\n')) {
      context.say(line);
    }
  }
  return options.check ? check_suites(repository, context) : exit_passed;
}

}  // namespace rlbench::commands

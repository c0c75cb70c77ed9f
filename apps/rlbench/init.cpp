#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/subcommands.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/init/drafts.hpp"
#include "lib/progress/printable.hpp"
#include "lib/revision/text.hpp"
#include "lib/suite/config.hpp"

namespace rlbench::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view workflow_name = ".github/workflows/rlbench.yml";

void say(const std::string& line) { print(progress::printable(line) + '\n'); }

/// Returns false, and changes nothing, when there is anything of that name.
bool create(const fs::path& root, std::string_view name, const std::string& content) {
  const auto file = root / name;
  if (fs::exists(fs::symlink_status(file))) {
    say(fmt::format("Kept {}, which exists.", name));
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
  say(fmt::format("Wrote {}.", name));
  return true;
}

/// A workflow that has the action as a step; empty if none has.
std::string workflow_among(const init::Files& files) {
  for (const auto& [path, content] : files) {
    if (path.starts_with(".github/workflows/") &&
        std::ranges::any_of(revision::split(content, '\n'), [](const std::string& line) {
          return line.contains("/rlbench@") && line.find("uses:") < line.find('#');
        })) {
      return path;
    }
  }
  return {};
}

void say_what_was_found(const init::Survey& survey, const init::Proposal& proposal) {
  for (const auto& suite : proposal.suites) {
    say(fmt::format("Found the suite '{}', of kind {}, in {}.", suite.name, suite.kind,
                    fmt::join(suite.benchmarks, ", ")));
  }
  if (proposal.suites.empty()) {
    say("Found no suite for pytest-benchmark, Google Benchmark or rlbench's harness.");
  }
  if (survey.unnameable > 0) {
    say(fmt::format("Passed over files whose names are not printable text: {}.",
                    survey.unnameable));
  }
}

int run(const std::string& action) {
  const auto repository = revision::Repository::discover(fs::current_path());
  const auto survey = init::survey(repository);
  init::Proposal proposal;
  init::propose_pytest(survey.files, proposal);
  init::propose_cmake(survey.files, proposal);
  const auto config = init::draft_config(proposal);
  const auto workflow = init::draft_workflow(proposal, action);
  say_what_was_found(survey, proposal);

  std::vector<std::string> steps;
  if (create(repository.root(), suite::config_name, config)) {
    if (proposal.suites.empty()) {
      steps.emplace_back("In rlbench.toml, uncomment the [[suite]] and give it your commands.");
    }
    steps.append_range(proposal.notes);
  }
  steps.emplace_back(
      "'rlbench list' shows the benchmarks, and 'rlbench compare HEAD' judges your edits.");
  if (const auto existing = workflow_among(survey.files); !existing.empty()) {
    say(fmt::format("Kept {}, which runs rlbench.", existing));
  } else if (create(repository.root(), workflow_name, workflow)) {
    if (action == init::placeholder_action) {
      steps.push_back(fmt::format(
          "In the workflow, replace {} with the repository and revision of rlbench that you use.",
          action));
    }
    steps.emplace_back(
        "Check that the workflow installs all that your benchmarks need, and commit the files.");
  }
  say("");
  say("Next:");
  for (const auto& step : steps) {
    say("- " + step);
  }
  return exit_passed;
}

}  // namespace

Action define_init(CLI::App& command) {
  const auto action = std::make_shared<std::string>(init::placeholder_action);
  command
      .add_option("--action", *action, "The repository and revision of rlbench, for the workflow")
      ->type_name("OWNER/NAME@REF");
  command.footer(
      "It recognises pytest-benchmark suites, and CMake programs that use Google Benchmark or\n"
      "rlbench's harness. It overwrites nothing.");
  return [action] { return run(*action); };
}

}  // namespace rlbench::cli

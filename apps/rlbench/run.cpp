#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/flags.hpp"
#include "lib/compare/outcome.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/progress/display.hpp"
#include "lib/project/project.hpp"
#include "lib/report/terminal.hpp"
#include "lib/results/write.hpp"
#include "lib/revision/text.hpp"

namespace rlbench::cli {
namespace {

// Each process has a bias of its own, and taking turns spreads drift over all the benchmarks.
constexpr std::size_t processes_per_benchmark = 5;

struct Options {
  std::string revision;
  BenchmarkFlags benchmarks;
  std::optional<double> budget_seconds;
  std::filesystem::path json;
};

/// Says why each benchmark without results has none. Returns whether any failed.
bool explain_gaps(std::span<const compare::Trial> trials, progress::Progress& progress) {
  bool failed = false;
  for (const auto& trial : trials) {
    const auto& name = trial.benchmark().fullname;
    for (const auto& warning : trial.warnings()) {
      progress.note(fmt::format("Warning: {}: {}", name, warning));
    }
    const auto& dropout = trial.dropouts().head;
    if (dropout && dropout->failure) {
      failed = true;
      print_error(
          fmt::format("{} failed: {}{}", name, dropout->what(),
                      revision::quote_output(dropout->failure->output(), std::string::npos)));
    } else if (dropout) {
      progress.note(fmt::format("{} was skipped: {}", name, dropout->what()));
    } else if (trial.pairs().empty()) {
      progress.note(fmt::format("{} was not reached", name));
    }
  }
  return failed;
}

int run(const Options& options) {
  const auto selection = options.benchmarks.selection();
  const auto conditions = options.benchmarks.conditions();
  std::vector<std::filesystem::path> outputs;
  if (!options.json.empty()) {
    files::prepare_to_write(options.json);
    outputs.push_back(options.json);
  }
  const auto progress = progress::on_stderr();
  for (const auto& warning : conditions.assignment.warnings) {
    progress->note("Warning: " + warning);
  }
  project::Project project(outputs);
  const auto built = project.build(project.load(project.resolve(options.revision), conditions), "",
                                   conditions, *progress);
  project.cache().trim();
  std::vector<compare::Trial> trials;
  for (const auto& match : project::line_up({}, built.entrants, selection)) {
    trials.emplace_back(match, compare::Gate{}, processes_per_benchmark);
  }
  const auto ending = compare::run_trials(trials, conditions, options.budget_seconds, *progress);
  const auto measured = compare::results_of(trials, compare::Side::head, conditions.assignment);
  const bool failed = explain_gaps(trials, *progress);
  if (!measured.empty()) {
    print("\n" + report::terminal(measured, report::style_for(STDOUT_FILENO)));
  }
  // An older file would pass for the results of a run in which everything failed.
  if (!options.json.empty() && (failed || !measured.empty())) {
    files::write_atomically(options.json, results::to_json(built.commit, measured));
  }
  if (ending == compare::Ending::interrupted) {
    return exit_interrupted;
  }
  if (measured.empty() && !failed) {
    throw Error("no benchmark was measured", "the reasons are above");
  }
  return failed ? exit_gate_failed : exit_passed;
}

}  // namespace

Action define_run(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  declare_revision(command, "REV", options->revision, "A revision (default: the work tree)");
  command.add_option("--json", options->json, "Save the results as pytest-benchmark JSON")
      ->type_name("FILE");
  options->benchmarks.declare(command);
  declare_budget(command, options->budget_seconds);
  command.footer(
      "Examples:\n"
      "  rlbench run -k test_simple          one benchmark, in the work tree\n"
      "  rlbench run v1 --json v1.json       all of them, saved");
  return [options] { return run(*options); };
}

}  // namespace rlbench::cli

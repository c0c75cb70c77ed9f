#include <unistd.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/flags.hpp"
#include "apps/rlbench/gate_flags.hpp"
#include "apps/rlbench/report_flags.hpp"
#include "lib/bisect/inquiry.hpp"
#include "lib/bisect/terminal.hpp"
#include "lib/error/error.hpp"
#include "lib/progress/display.hpp"

namespace rlbench::cli {
namespace {

struct Options {
  bisect::Request request;
  BenchmarkFlags benchmarks;
  GateFlags gate;
};

int status_of(const bisect::Account& account) {
  if (account.ending != compare::Ending::finished) {
    return account.ending == compare::Ending::interrupted ? exit_interrupted : exit_not_judged;
  }
  if (account.answer()) {
    return exit_passed;
  }
  if (account.no_loss()) {
    return exit_gate_failed;
  }
  if (account.searches.empty()) {
    throw Error("there is nothing to bisect: no benchmark could be shown to have regressed",
                "the reasons are in the table; for a benchmark that the good commit lacks, add "
                "--benchmarks-from bad");
  }
  const auto finding = account.searches.front().finding.value_or(bisect::Finding{});
  return finding.outcome == bisect::Outcome::spread ? exit_gate_failed : exit_not_judged;
}

int run(const Options& options, const std::vector<std::string>& flags) {
  auto request = options.request;
  request.selection = options.benchmarks.selection();
  request.conditions = options.benchmarks.conditions();
  request.threshold_pct = options.gate.threshold_pct();
  const auto progress = progress::on_stderr();
  project::Project project;
  const auto account = bisect::inquire(project, request, *progress);
  print("\n" + bisect::terminal(account, flags, report::style_for(STDOUT_FILENO)));
  return status_of(account);
}

}  // namespace

Action define_bisect(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  auto& request = options->request;
  declare_revision(command, "GOOD", request.names.base, "A revision that is fast");
  declare_revision(command, "BAD", request.names.head, "A later one that is slow");
  for (const char* name : {"GOOD", "BAD"}) {
    command.get_option(name)->required();
  }
  options->benchmarks.declare_unsharded(command);
  options->gate.declare_threshold(command);
  declare_budget(command, request.budget_seconds);
  declare_benchmarks_from(command, request.benchmarks_from, {.base = "good", .head = "bad"});
  command.add_flag("--all-parents", request.all_parents,
                   "Look inside merged branches too (default: only first parents)");
  command.footer(
      "Examples:\n"
      "  rlbench bisect v1.2 main -k test_simple                 where it lost its speed\n"
      "  rlbench bisect v1.2 main -k new --benchmarks-from bad   a benchmark that v1.2 lacks\n"
      "\n"
      "Exit status: 0 the last line is the first slow commit's hash, 1 the loss is not there or\n"
      "is spread thinly, 2 it could not be told, 130 interrupted.");
  return [options, &command] { return run(*options, typed_flags(command, {"-k"})); };
}

}  // namespace rlbench::cli

#include <CLI/CLI.hpp>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/flags.hpp"
#include "lib/progress/display.hpp"
#include "lib/progress/printable.hpp"
#include "lib/project/project.hpp"

namespace rlbench::cli {
namespace {

struct Options {
  std::string revision;
  BenchmarkFlags benchmarks;
};

int run(const Options& options) {
  const auto selection = options.benchmarks.selection();
  const auto conditions = options.benchmarks.conditions();
  const auto progress = progress::on_stderr();
  project::Project project;
  const auto built = project.build(project.load(project.resolve(options.revision), conditions), "",
                                   conditions, *progress);
  project.cache().trim();
  std::string lines;
  for (const auto& match : project::line_up({}, built.entrants, selection)) {
    if (match.head) {
      lines += progress::printable(match.head->benchmark.fullname) + '\n';
    }
  }
  print(lines);
  return exit_passed;
}

}  // namespace

Action define_list(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  declare_revision(command, "REV", options->revision, "A revision (default: the work tree)");
  options->benchmarks.declare(command);
  command.footer(
      "Examples:\n"
      "  rlbench list                  what compare would measure in the work tree\n"
      "  rlbench list main --all       everything on main, the slow benchmarks too");
  return [options] { return run(*options); };
}

}  // namespace rlbench::cli

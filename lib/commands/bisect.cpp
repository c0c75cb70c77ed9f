#include "lib/bisect/bisection.hpp"
#include "lib/bisect/terminal.hpp"
#include "lib/commands/commands.hpp"

namespace rlbench::commands {

int bisect(const BisectOptions& options, const Context& context) {
  const auto run = options.benchmarks.run_options();
  project::Project project(git::Repository::discover(std::filesystem::current_path()), run,
                           context.progress);
  const auto result = bisect::bisect(project,
                                     {.names = options.names,
                                      .selection = options.benchmarks.selection,
                                      .run = run,
                                      .benchmarks_from = options.benchmarks_from,
                                      .policy = options.policy,
                                      .inside_actions = context.github.inside_actions,
                                      .budget_seconds = options.benchmarks.budget_seconds,
                                      .all_parents = options.all_parents},
                                     context.progress);
  context.print("\n" + bisect::terminal(result, options.typed_flags, context.style));
  if (result.stop_reason != model::StopReason::finished) {
    return result.stop_reason == model::StopReason::interrupted ? exit_interrupted
                                                                : exit_not_judged;
  }
  if (result.slow_commit()) {
    return exit_passed;
  }
  if (result.no_loss()) {
    return exit_gate_failed;
  }
  if (result.searches.empty()) {
    throw Error("there is nothing to bisect: no benchmark could be shown to have regressed",
                "the reasons are in the table; for a benchmark that the good commit lacks, add "
                "--benchmarks-from bad");
  }
  const auto& answer = result.searches.front().answer;
  return answer && answer->outcome == bisect::SearchOutcome::spread ? exit_gate_failed
                                                                    : exit_not_judged;
}

}  // namespace rlbench::commands

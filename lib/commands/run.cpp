// The commands about one revision: run and list.

#include <fmt/format.h>

#include <ranges>

#include "lib/commands/commands.hpp"
#include "lib/commands/results.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/measure/scheduler.hpp"
#include "lib/project/project.hpp"
#include "lib/verdict/match.hpp"

namespace rlbench::commands {
namespace {

// Each process has a bias of its own, and taking turns spreads drift over all the benchmarks.
constexpr std::size_t processes_per_benchmark = 5;

/// Builds the revision, which `built` then keeps in the cache, and returns its selected benchmarks.
std::vector<measure::BenchmarkMeasurement> build_selected(const OneRevisionOptions& options,
                                                          const suite::RunOptions& run,
                                                          const Context& context,
                                                          project::BuiltRevision& built) {
  std::vector<std::filesystem::path> outputs;
  if (!options.json.empty()) {
    files::prepare_to_write(outputs.emplace_back(options.json));
  }
  project::Project project(git::Repository::discover(std::filesystem::current_path()), run,
                           context.progress, outputs);
  built = project.build(project.load(project.repository().resolve_or_work_tree(options.revision)));
  project.cache().trim();
  for (const auto& warning : built.warnings) {
    context.progress.note("Warning: " + warning);
  }
  std::vector<measure::BenchmarkMeasurement> measurements;
  for (const auto& match :
       verdict::select_benchmarks({.head = built.listing}, options.benchmarks.selection)) {
    if (match.in_shard) {
      measurements.emplace_back(match.pick({}, built.benchmarks), match.rule,
                                processes_per_benchmark);
    }
  }
  return measurements;
}

/// Says why the benchmark has no results, if it has none. Returns whether it failed.
bool explain_gap(const model::BenchmarkSamples& samples, const Context& context) {
  const auto& name = samples.fullname;
  for (const auto& warning : samples.warnings) {
    context.progress.note(fmt::format("Warning: {}: {}", name, warning));
  }
  const auto& stopped = samples.stopped.head;
  if (stopped && stopped->failed) {
    context.print_error(
        fmt::format("{} failed: {}{}", name, stopped->reason, text::quote_output(stopped->output)));
  } else if (stopped) {
    context.progress.note(fmt::format("{} was skipped: {}", name, stopped->reason));
  } else if (samples.pairs.empty()) {
    context.progress.note(fmt::format("{} was not reached", name));
  }
  return stopped && stopped->failed;
}

}  // namespace

int run(const OneRevisionOptions& options, const Context& context) {
  const auto run = options.benchmarks.run_options();
  for (const auto& warning : run.assignment.warnings) {
    context.progress.note("Warning: " + warning);
  }
  project::BuiltRevision built;
  auto measurements = build_selected(options, run, context, built);
  measure::Machine machine;
  const auto stop = measure::measure_all(measurements, run, options.benchmarks.budget_seconds,
                                         machine, context.progress);
  const auto results = results_of(measurements, Side::head, run.assignment);
  bool failed = false;
  for (const auto& each : measurements) {
    failed = explain_gap(each.samples(), context) || failed;
  }
  if (!results.measured.empty()) {
    context.print("\n" + report::terminal(results.measured, context.style));
  }
  // An older file would pass for the results of a run in which everything failed.
  if (!options.json.empty() && (failed || !results.measured.empty())) {
    files::write_atomically(options.json, formats::pytest_json(built.commit, results));
  }
  if (stop == model::StopReason::interrupted) {
    return exit_interrupted;
  }
  if (results.measured.empty() && !failed) {
    throw Error("no benchmark was measured", "the reasons are above");
  }
  return failed ? exit_gate_failed : exit_passed;
}

int list(const OneRevisionOptions& options, const Context& context) {
  project::BuiltRevision built;
  const auto selected = build_selected(options, options.benchmarks.run_options(), context, built);
  for (const auto& each : selected) {
    const auto stopped = each.built().head.value().benchmark.stopped;
    if (stopped && stopped->failed) {
      throw Error(stopped->reason + text::quote_output(stopped->output),
                  "mend that, or leave it out of the suite's `run`");
    }
  }
  for (const auto& each : selected) {
    context.say(each.samples().fullname);
  }
  return exit_passed;
}

}  // namespace rlbench::commands

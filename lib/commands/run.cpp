// The commands about one revision: run and list.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "lib/commands/commands.hpp"
#include "lib/commands/results.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/github/event.hpp"
#include "lib/measure/observed_measuring.hpp"
#include "lib/project/project.hpp"
#include "lib/project/selectable_suites.hpp"
#include "lib/text/text.hpp"
#include "lib/verdict/match.hpp"

namespace rlbench::commands {
namespace {

// Each process has a bias of its own, and taking turns spreads drift over all the benchmarks.
constexpr std::size_t processes_per_benchmark = 5;

/// The revision that the user named, as both sides of a pair. A CI job whose checkout has no .git
/// gets the job's commit from the server.
git::RevisionPair find_revision(const std::string& name, const Context& context) {
  const auto& job = context.github;
  if (name.empty() && job.inside_actions && github::is_hash(job.sha) && !git::nearby_checkout()) {
    return git::fetch_change(
        {.base = job.sha, .head = job.sha, .host = github::read_event(job).host},
        cache::Cache::open(), context.progress);
  }
  const auto repository = git::Repository::discover(std::filesystem::current_path());
  return {.repository = repository, .head = repository.resolve_or_work_tree(name)};
}

/// Builds the revision, which `built` then keeps in the cache, and returns its selected benchmarks.
std::vector<measure::BenchmarkMeasurement> build_selected(
    const OneRevisionOptions& options, const suite::RunOptions& run, const Context& context,
    const git::RevisionPair& found, project::BuiltRevision& built, measure::TimeSpent& spent) {
  std::vector<std::filesystem::path> outputs;
  if (!options.json.empty()) {
    files::prepare_to_write(outputs.emplace_back(options.json));
  }
  project::Project project(found.repository, run, context.progress, outputs);
  const auto& selection = options.benchmarks.selection;
  auto loaded = project.load(found.head);
  const auto policy =
      config::effective_policy(project.policy_sources({.base = loaded, .head = loaded}, false), {});
  project::drop_unselectable_suites(std::array{&loaded}, selection, policy.used);
  built = project.build(loaded);
  spent = {.builds = project.seconds_building(), .start_ups = project.seconds_listing()};
  project.cache().trim();
  std::vector<measure::BenchmarkMeasurement> measurements;
  const auto matches = verdict::select_benchmarks({.head = built.listing}, selection, policy);
  if (const auto excluded = std::ranges::count_if(matches, &verdict::Match::excluded);
      excluded > 0) {
    context.progress.note(fmt::format(
        "`exclude` leaves out {}", text::counted(static_cast<std::size_t>(excluded), "benchmark")));
  }
  for (const auto& match : matches) {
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
    context.progress.note(fmt::format("{} got no turn before measuring ended", name));
  }
  return stopped && stopped->failed;
}

}  // namespace

int run(const OneRevisionOptions& options, const Context& context) {
  const auto run = options.benchmarks.run_options();
  for (const auto& warning : run.assignment.warnings) {
    context.progress.note("Warning: " + warning);
  }
  const auto found = find_revision(options.revision, context);
  project::BuiltRevision built;
  measure::Machine machine;
  auto measurements = build_selected(options, run, context, found, built, machine.spent);
  const auto measured = measure::observe_and_measure(
      measurements, {.run = run, .budget_seconds = options.benchmarks.budget_seconds}, machine,
      context.progress);
  const auto stop = measured.stop;
  context.progress.note(describe(machine.spent));
  for (const auto& warning : measured.warnings) {
    context.progress.note("Warning: " + warning);
  }
  const auto results = results_of(measurements, Side::head, run.assignment);
  bool failed = false;
  for (const auto& each : measurements) {
    failed = explain_gap(each.samples(), context) || failed;
  }
  if (!results.measured.empty()) {
    context.print("\n" + report::terminal(results.measured, context.style));
  }
  if (stop == model::StopReason::interrupted && std::filesystem::is_regular_file(options.json)) {
    context.progress.note(fmt::format("The earlier {} is left as it was", options.json.string()));
  } else if (!options.json.empty() && (failed || !results.measured.empty())) {
    // An older file would pass for the results of a run in which everything failed.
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
  const auto run = options.benchmarks.run_options();
  const auto found = find_revision(options.revision, context);
  project::BuiltRevision built;
  measure::TimeSpent spent;
  const auto selected = build_selected(options, run, context, found, built, spent);
  std::vector<std::string> names;
  std::optional<model::FailureOrSkip> unloaded;
  for (const auto& each : selected) {
    const auto listed = each.samples().listed.head.value_or(model::Benchmark());
    const auto stopped = listed.stopped.value_or(model::FailureOrSkip());
    if (stopped.failed) {
      unloaded = stopped;
      names.clear();
      break;
    }
    if (listed.lacks_dependency) {
      unloaded = stopped;
      context.progress.note("Skipped: " + stopped.reason);
    } else {
      names.push_back(listed.fullname);
    }
  }
  if (unloaded && names.empty()) {
    throw Error(unloaded->reason + text::quote_output(unloaded->output),
                "mend that, or leave it out with `exclude`");
  }
  for (const auto& name : names) {
    context.say(name);
  }
  return exit_passed;
}

}  // namespace rlbench::commands

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/exit_status.hpp"
#include "apps/rlbench/flags.hpp"
#include "apps/rlbench/gate_flags.hpp"
#include "apps/rlbench/report_flags.hpp"
#include "apps/rlbench/saved_rules.hpp"
#include "lib/compare/saved.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/github/event.hpp"
#include "lib/github/job.hpp"
#include "lib/github/label.hpp"
#include "lib/profile/profile.hpp"
#include "lib/progress/display.hpp"
#include "lib/project/duel.hpp"
#include "lib/report/folder.hpp"
#include "lib/report/terminal.hpp"
#include "lib/results/read.hpp"

namespace rlbench::cli {
namespace {

namespace fs = std::filesystem;
using compare::Comparison;
using compare::Side;
using compare::Sides;

struct Options {
  Sides<std::string> names;
  BenchmarkFlags benchmarks;
  GateFlags gate;
  std::optional<double> budget_seconds;
  std::optional<Side> benchmarks_from;
  std::string statistic;
  fs::path output;
  fs::path record;
  bool profile = false;
  report::Layout layout;
  std::string accept_label = "accept-slowdown";
  /// Those that bear on the verdicts, as they were typed.
  std::vector<std::string> typed_flags;
};

/// Writes the folder and prints the table. A folder that cannot be written costs no verdict.
/// `enrich` is slow work that only adds to the comparison, and may be empty.
void publish(Comparison& comparison, const Sides<std::string>& result_files, const Options& options,
             revision::Cache& cache, progress::Progress& progress,
             const std::function<void()>& enrich = {}) {
  comparison.arguments.append_range(options.typed_flags);
  github::accept_if_labelled(comparison, options.accept_label, progress);
  const auto table = [&] {
    return "\n" + report::terminal(comparison, report::style_for(STDOUT_FILENO));
  };
  try {
    const auto folder = options.output.empty() ? cache.new_run_directory() : options.output;
    report::write_folder(folder, comparison, result_files, options.layout);
    if (enrich) {  // A job that is killed meanwhile has its verdicts already.
      enrich();
      report::write_folder(folder, comparison, result_files, options.layout);
    }
    progress.note("Reports are in " + folder.string());
    if (github::inside_actions()) {
      print(github::annotations(comparison));
      github::tell_job(comparison, options.layout, folder, progress);
    }
  } catch (const Error&) {
    print(table());
    throw;
  }
  print(table());
}

int compare_files(const Options& options, progress::Progress& progress) {
  if (!options.record.empty()) {
    throw Error("--record needs revisions: saved results hold no pairs", "leave it out");
  }
  if (options.benchmarks_from) {
    throw Error("--benchmarks-from needs revisions: saved results are measured already",
                "leave it out");
  }
  if (options.profile) {
    throw Error("--profile needs revisions: saved results hold nothing to run", "leave it out");
  }
  const auto rules = rules_for_saved_files(progress);
  const auto policy = options.gate.over(rules.policy);
  const auto selection = options.benchmarks.selection();
  Sides<std::string> texts;
  Sides<results::SavedFile> saved;
  std::vector<std::string> fullnames;
  for (const Side side : compare::both_sides) {
    saved[side] = results::read(options.names[side]);
    texts[side] = std::move(saved[side].json);
    for (const auto& benchmark : saved[side].benchmarks) {
      fullnames.push_back(benchmark.fullname);
    }
  }
  using compare::Statistic;
  auto comparison = compare::compare_saved(
      saved, {.statistic = options.statistic == "median" ? Statistic::median : Statistic::ops,
              .threshold_pct = [&](const auto& name) { return policy.threshold_for(name); },
              .selected = [&](const auto& name) { return selection.includes({.fullname = name}); },
              .aliases = policy.aliases,
              .by_old_names = policy.by_old_names,
              .memory = {.threshold_pct = policy.memory_threshold_pct,
                         .floor_bytes = policy.memory_floor_mib * (1 << 20)}});
  comparison.label = options.names;
  comparison.loosened = rules.loosened(comparison.rows);
  comparison.warnings.append_range(rules.warnings);
  comparison.arguments = {options.names.base, options.names.head};
  comparison.shard_index = selection.shard.index;
  comparison.shard_count = selection.shard.count;
  selection.shard.keep_share(comparison.rows, &compare::Row::fullname);
  options.gate.apply(comparison, policy, fullnames);
  auto cache = revision::Cache::open();
  publish(comparison, texts, options, cache, progress);
  if (options.output.empty()) {
    cache.trim();
  }
  return status_of(comparison);
}

/// Makes the folders now rather than after minutes of work, and names the files to come.
std::vector<fs::path> prepare_outputs(const Options& options) {
  std::vector<fs::path> outputs;
  if (!options.output.empty()) {
    files::make_directories(options.output);
    for (const char* name : report::output_names) {
      outputs.push_back(options.output / name);
    }
    outputs.push_back(options.output / report::set_aside_name);
  }
  if (!options.record.empty()) {
    files::prepare_to_write(options.record);
    outputs.push_back(options.record);
  }
  return outputs;
}

int compare_revisions(const Options& options, progress::Progress& progress) {
  if (options.statistic == "median") {
    throw Error("--statistic median is for saved results; revisions are judged on ops",
                "leave it out");
  }
  const auto selection = options.benchmarks.selection();
  const auto conditions = options.benchmarks.conditions();
  const auto outputs = prepare_outputs(options);
  const auto change =
      options.names.base.empty()
          ? std::optional(revision::obtain(github::change_of(github::current_event()),
                                           revision::Cache::open(), progress))
          : std::nullopt;
  auto project = change ? project::Project(change->repository, outputs) : project::Project(outputs);
  auto duel =
      change ? project::Duel(project, {.base = change->base, .head = change->head}, change->target,
                             conditions, progress, options.benchmarks_from)
             : project::Duel(project, options.names, conditions, progress, options.benchmarks_from);
  const auto policy = options.gate.over(duel.policy());
  auto comparison = duel.measure(selection, policy, options.budget_seconds, progress);
  options.gate.apply(comparison, policy, duel.fullnames());
  comparison.arguments = duel.arguments();
  comparison.arguments.append_range(options.gate.flags_for(policy, duel.head_policy()));
  std::function<void()> enrich;
  if (options.profile) {
    enrich = [&] { profile::add_profiles(comparison, duel.trials(), conditions, progress); };
  }
  publish(comparison, {.base = duel.result_file(Side::base), .head = duel.result_file(Side::head)},
          options, project.cache(), progress, enrich);
  if (!options.record.empty()) {
    files::write_atomically(options.record, duel.recording());
  }
  return status_of(comparison);
}

/// By its extension, or by being a file with a path that no branch would have.
bool names_a_file(const std::string& name) {
  std::error_code missing;
  return CLI::detail::to_lower(name).ends_with(".json") ||
         ((name.starts_with('/') || name.starts_with("./") || name.starts_with("../")) &&
          fs::exists(name, missing));
}

int run(const Options& options) {
  if (!options.output.empty()) {
    report::set_verdicts_aside(options.output);
  }
  if (!options.statistic.empty()) {
    check_choice("--statistic", options.statistic, {"ops", "median"});
  }
  const auto progress = progress::on_stderr();
  const auto& [base, head] = options.names;
  if (base.empty() && !github::inside_actions()) {
    throw Error("BASE is required outside GitHub Actions", "see 'rlbench compare --help'");
  }
  if (names_a_file(base) && names_a_file(head)) {
    return compare_files(options, *progress);
  }
  for (const auto& name : {base, head}) {
    if (names_a_file(name) && fs::exists(name)) {
      throw Error(fmt::format("'{}' is a file, which can be compared only with another file", name),
                  "give two revisions or two .json files; 'rlbench run --json FILE' saves one");
    }
  }
  return compare_revisions(options, *progress);
}

}  // namespace

Action define_compare(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  declare_revision(command, "BASE", options->names.base,
                   "A revision; BASE...HEAD to start from their merge base; or a .json file");
  declare_revision(command, "HEAD", options->names.head,
                   "A revision or a .json file (default: the work tree, with its edits)");
  options->benchmarks.declare(command);
  options->gate.declare(command);
  declare_budget(command, options->budget_seconds);
  declare_benchmarks_from(command, options->benchmarks_from);
  command.add_option("--output", options->output, "Where the reports go (default: in the cache)")
      ->type_name("DIR");
  command.add_option("--record", options->record, "Also save every raw round, for rlbench-replay")
      ->type_name("FILE");
  command.add_flag("--profile", options->profile,
                   "Then sample each regression with perf, and list the functions that grew");
  command.add_option("--statistic", options->statistic, "What saved results are judged on")
      ->type_name("ops|median");
  declare_layout(command, options->layout);
  command
      .add_option("--accept-label", options->accept_label,
                  "The pull request label that accepts slowdowns (default accept-slowdown)")
      ->type_name("NAME");
  command.footer(
      "Examples:\n"
      "  rlbench compare main                           main against the work tree\n"
      "  rlbench compare main --profile                 and which functions became slower\n"
      "  rlbench compare main...HEAD --output results   a branch, from where it left main\n"
      "  rlbench compare v1 v2 -k envs --threshold 2    some benchmarks, a tighter gate\n"
      "  rlbench compare old.json new.json              saved results\n"
      "  rlbench compare --shard 1/4                    in GitHub Actions: the event's change");
  return [options, &command] {
    options->typed_flags = typed_flags(command, {"--output", "--record", "--profile", "--shard",
                                                 "--title", "--columns", "--accept-label"});
    return run(*options);
  };
}

}  // namespace rlbench::cli

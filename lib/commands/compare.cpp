#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "lib/commands/publish.hpp"
#include "lib/commands/results.hpp"
#include "lib/error/nearest.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/recording.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/github/event.hpp"
#include "lib/measure/observed_measuring.hpp"
#include "lib/measure/repeats.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/process/secrets.hpp"
#include "lib/profile/profile.hpp"
#include "lib/project/benchmark_overlay.hpp"
#include "lib/project/selectable_suites.hpp"
#include "lib/text/text.hpp"
#include "lib/verdict/comparison.hpp"
#include "lib/verdict/measured.hpp"

namespace rlbench::commands {
namespace {

namespace fs = std::filesystem;
using Measurements = std::vector<measure::BenchmarkMeasurement>;

/// Names the files to come, and finds now rather than after minutes of work if one cannot be made.
std::vector<fs::path> prepare_outputs(const CompareOptions& options) {
  std::vector<fs::path> outputs;
  if (!options.output.empty()) {
    for (const char* name : formats::output_names) {
      outputs.push_back(options.output / name);
    }
  }
  if (!options.record.empty()) {
    files::prepare_to_write(options.record);
    outputs.push_back(options.record);
  }
  return outputs;
}

/// The revisions that the user named, or else those of the CI event.
git::RevisionPair resolve(const Sides<std::string>& names, const Context& context) {
  return names.base.empty() ? git::fetch_change(github::change_of(context.github),
                                                cache::Cache::open(), context.progress)
                            : git::resolve_names(git::Repository::discover(fs::current_path()),
                                                 names.base, names.head);
}

/// The first of the keys that say what is timed in which two suites differ; empty if there is none.
std::string edited_key(const config::SuiteConfig& base, const config::SuiteConfig& head) {
  if (base.run != head.run) {
    return "run";
  }
  const auto keys = text::split(suite::kind_of(head).keys.timing, ' ');
  const auto edited = std::ranges::find_if(
      keys, [&](const auto& key) { return base.own_text(key) != head.own_text(key); });
  return edited == keys.end() ? "" : *edited;
}

struct LoadedSides {
  Sides<project::LoadedRevision> sides;
  config::EffectivePolicy policy;
  std::vector<std::string> warnings;
};

/// Reads both revisions, so that whatever is wrong with the input shows before the first build.
LoadedSides load(project::Project& project, const git::RevisionPair& revisions,
                 const CompareOptions& options, const Context& context) {
  LoadedSides loaded{
      .sides = {.base = project.load(revisions.base), .head = project.load(revisions.head)}};
  auto sources = project.policy_sources(loaded.sides, context.github.inside_actions);
  if (revisions.target && revisions.target->commit != revisions.base.commit) {
    sources.target = project.load(*revisions.target).policy;
  }
  loaded.policy = config::effective_policy(sources, options.policy);
  if (!options.benchmarks_from.empty()) {
    const auto overlay = project::BenchmarkOverlay::named(
        project, options.benchmarks_from, loaded.sides, {.base = "base", .head = "head"});
    loaded.warnings = overlay.warnings();
    for (const Side side : both_sides) {
      loaded.sides[side] = overlay.apply_to(loaded.sides[side]);
    }
  }
  loaded.policy.sees_all_suites =
      !project::drop_unselectable_suites(std::array{&loaded.sides.base, &loaded.sides.head},
                                         options.benchmarks.selection, loaded.policy.used);
  for (const auto& base : loaded.sides.base.suites) {
    for (const auto& head : loaded.sides.head.suites) {
      if (const auto key = edited_key(base.config, head.config);
          base.config.name == head.config.name && !key.empty()) {
        loaded.warnings.push_back(
            fmt::format("head edits the `{}` of suite '{}', so the sides may do different work",
                        key, head.config.name));
      }
    }
  }
  return loaded;
}

/// Two sides that are ready to run.
struct ReadySides {
  explicit ReadySides(config::EffectivePolicy limits) : policy(std::move(limits)) {}
  Sides<project::BuiltRevision> built;
  config::EffectivePolicy policy;
  /// The comparison so far: its labels, arguments and warnings.
  model::Comparison heading;
  measure::TimeSpent spent;
};

model::Comparison judge(const Measurements& measurements, model::StopReason stop, double seconds,
                        const ReadySides& ready, const devices::Assignment& devices) {
  auto comparison = ready.heading;
  comparison.device = devices.kind();
  comparison.hardware = devices.hardware();
  comparison.interrupted = stop == model::StopReason::interrupted;
  comparison.seconds = seconds;
  comparison.arguments.append_range(ready.policy.flags_to_repeat());
  verdict::GroupedWarnings warnings;
  for (const auto& each : measurements) {
    comparison.rows.push_back(
        verdict::judge_samples(each.samples(), each.rule(), ready.policy.used.memory, stop));
    warnings.add(each.samples());
  }
  comparison.warnings.append_range(devices.warnings);
  comparison.warnings.append_range(warnings.lines());
  return comparison;
}

/// Throws the Error of a suite that base could not build or list, if that keeps the run from
/// passing.
void explain_failed_base(const model::Comparison& comparison, const project::BuiltRevision& base) {
  if (comparison.interrupted || !passed(comparison) || succeeded(comparison)) {
    return;
  }
  for (const auto& stopped : base.stopped_parts) {
    if (stopped.error && !stopped.why.excusable) {
      throw Error(
          stopped.error->what(),
          stopped.error->hint() + "; a change that mends this passes with --accept . or the label");
    }
  }
}

int measure_and_report(ReadySides& ready, const suite::RunOptions& run, cache::Cache& cache,
                       const CompareOptions& options, const Context& context) {
  const auto& selection = options.benchmarks.selection;
  auto& [base, head] = ready.built;

  // 3. Match.
  // The benchmarks of a file that only base skips are new.
  std::erase_if(base.stopped_parts, [](const auto& part) { return !part.why.failed; });
  project::list_lost_benchmarks(base, head);
  project::list_lost_benchmarks(head, base);
  const auto matches = verdict::select_benchmarks({.base = base.listing, .head = head.listing},
                                                  selection, ready.policy);
  Measurements measurements;
  for (const auto& match : matches | std::views::filter(&verdict::Match::in_shard)) {
    measurements.emplace_back(match.pick(base.benchmarks, head.benchmarks), match.rule, 1,
                              ready.policy.used.memory);
  }

  // 4. Observe, and 5. Measure.
  measure::Machine machine;
  machine.spent = ready.spent;
  const double start = machine.now();
  auto measured = measure::observe_and_measure(measurements,
                                               {.run = run,
                                                .budget_seconds = options.benchmarks.budget_seconds,
                                                .memory = ready.policy.used.memory,
                                                .measures_all = ready.policy.used.measures_all},
                                               machine, context.progress);
  if (measured.stop != model::StopReason::interrupted &&
      !measure::check_repeats(measurements, run, context.progress)) {
    measured.stop = model::StopReason::interrupted;
  }
  context.progress.note(describe(machine.spent));
  ready.heading.not_run = measured.not_run;
  ready.heading.warnings.append_range(measured.warnings);

  // 6. Judge.
  auto comparison = verdict::with_policy(
      judge(measurements, measured.stop, machine.now() - start, ready, run.assignment), matches,
      selection.shard, ready.policy);

  // 7. Report.
  const Sides<std::string> result_files{
      .base =
          formats::pytest_json(base.commit, results_of(measurements, Side::base, run.assignment)),
      .head =
          formats::pytest_json(head.commit, results_of(measurements, Side::head, run.assignment))};
  const std::function<void()> add_profiles = [&] {
    profile::add_profiles(comparison, measurements, run, context.progress);
  };
  publish(comparison, result_files, options, cache, context,
          options.profile ? add_profiles : nullptr);
  if (!options.record.empty()) {
    std::string lines;
    for (const auto& each : measurements) {
      lines += formats::recording_lines(each.samples());
    }
    files::write_atomically(options.record, lines);
  }
  explain_failed_base(comparison, base);
  return status_of(comparison);
}

void note_packages(const Sides<project::BuiltRevision>& built, model::Comparison& comparison) {
  for (const auto& [suite, on_head] : built.head.packages) {
    const auto on_base = built.base.packages.find(suite);
    if (on_base == built.base.packages.end()) {
      continue;
    }
    const Sides<model::Packages> packages{.base = on_base->second, .head = on_head};
    for (auto& change : changes_between(packages)) {
      if (!std::ranges::contains(comparison.packages, change)) {
        comparison.packages.push_back(std::move(change));
      }
    }
    for (const Side side : both_sides) {
      if (const auto& warning = packages[side].warning) {
        comparison.warnings.push_back(fmt::format("on {}, {}", name_of(side), *warning));
      }
    }
  }
}

int compare_revisions(const CompareOptions& options, const Context& context) {
  const auto run = options.benchmarks.run_options();
  const auto outputs = prepare_outputs(options);

  // 1. Resolve.
  const auto revisions = resolve(options.names, context);
  project::Project project(revisions.repository, run, context.progress, outputs);
  const auto loaded = load(project, revisions, options, context);

  // 2. Build.
  ReadySides ready(loaded.policy);
  ready.heading.warnings = loaded.warnings;
  ready.built = project.build_both(loaded.sides);
  for (const Side side : both_sides) {
    const auto& revision = loaded.sides[side].revision;
    ready.heading.label[side] = revision.label;
    ready.heading.sha[side] =
        revision.commit.empty() ? std::nullopt : std::optional(revision.commit);
    if (!revision.work_tree) {
      ready.heading.arguments.push_back(revision.commit);
    }
  }
  project.cache().trim();
  note_packages(ready.built, ready.heading);
  ready.heading.warnings.append_range(ready.built.base.notes_on_base);
  ready.spent = {.builds = project.seconds_building(), .start_ups = project.seconds_listing()};
  return measure_and_report(ready, run, project.cache(), options, context);
}

/// Compares --base-run with --head-run, in the current folder.
int compare_commands(const CompareOptions& options, const Context& context) {
  if (const std::vector kinds(std::from_range, std::views::keys(suite::kind_keys()));
      !std::ranges::contains(kinds, options.kind)) {
    throw Error(
        fmt::format("--kind has no choice '{}'", options.kind),
        suggest(options.kind, kinds, fmt::format("choose from {}", fmt::join(kinds, ", "))));
  }
  const auto run = options.benchmarks.run_options();
  prepare_outputs(options);
  auto cache = cache::Cache::open();
  ReadySides ready(config::effective_policy({}, options.policy));
  const auto open = [&](Side side) {
    return project::open_in_place(
        {.name = options.kind, .kind = options.kind, .run = options.runs[side]}, cache, run, side);
  };
  ready.built = project::as_listing(context.progress, ready.spent.start_ups, [&] {
    return Sides<project::BuiltRevision>{.base = open(Side::base), .head = open(Side::head)};
  });
  for (const Side side : both_sides) {
    ready.heading.label[side] = process::Masker()(options.runs[side]);
    ready.heading.arguments.push_back(fmt::format("--{}-run", name_of(side)));
    ready.heading.arguments.push_back(ready.heading.label[side]);
  }
  cache.trim();
  return measure_and_report(ready, run, cache, options, context);
}

/// Whether `name` is a file: by its extension, or by being one with a path that no branch has.
bool names_a_file(const std::string& name) {
  std::error_code missing;
  return text::lower(name).ends_with(".json") || text::lower(name).ends_with(".txt") ||
         ((name.starts_with('/') || name.starts_with("./") || name.starts_with("../")) &&
          fs::exists(name, missing));
}

}  // namespace

int compare(const CompareOptions& options, const Context& context) {
  if (!options.output.empty()) {
    // First of all, so that a run which fails leaves a folder without a verdict.
    files::make_directories(options.output);
    formats::check_replaceable(options.output);
    formats::set_verdicts_aside(options.output);
  }
  const auto& [base, head] = options.names;
  if (base.empty() && options.runs.base.empty() && !context.github.inside_actions) {
    throw Error("BASE is required outside GitHub Actions", "see 'rlbench compare --help'");
  }
  if (names_a_file(base) && names_a_file(head)) {
    return compare_files(options, context);
  }
  for (const auto& name : {base, head}) {
    if (names_a_file(name) && fs::exists(name)) {
      throw Error(fmt::format("'{}' is a file, which can be compared only with another file", name),
                  "give two revisions or two .json files; 'rlbench run --json FILE' saves one");
    }
  }
  if (options.statistic == "median") {
    throw Error("--statistic median is for saved results; revisions are judged on ops",
                "leave it out");
  }
  return options.runs.base.empty() ? compare_revisions(options, context)
                                   : compare_commands(options, context);
}

}  // namespace rlbench::commands

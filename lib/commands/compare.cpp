#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "lib/commands/publish.hpp"
#include "lib/commands/results.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/recording.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/github/event.hpp"
#include "lib/measure/scheduler.hpp"
#include "lib/measure/time_left.hpp"
#include "lib/profile/profile.hpp"
#include "lib/project/benchmark_overlay.hpp"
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
  if (const auto side = options.benchmarks_from) {
    auto& target = loaded.sides[other(*side)];
    const project::BenchmarkOverlay overlay(project, loaded.sides[*side],
                                            std::string(name_of(*side)), target);
    loaded.warnings = overlay.warnings();
    target = overlay.apply_to(target);
  }
  for (const auto& base : loaded.sides.base.suites) {
    for (const auto& head : loaded.sides.head.suites) {
      if (base.config.name == head.config.name &&
          (base.config.run != head.config.run || base.config.prepare != head.config.prepare)) {
        loaded.warnings.push_back(fmt::format(
            "head edits the {} of suite '{}', so the sides may do different work",
            base.config.run != head.config.run ? "`run`" : "`prepare`", head.config.name));
      }
    }
  }
  return loaded;
}

/// A comparison with its rows, and with all that says what was compared.
model::Comparison judge(const Measurements& measurements, model::StopReason stop, double seconds,
                        const LoadedSides& loaded, const devices::Assignment& devices) {
  model::Comparison comparison{.device = devices.kind(),
                               .hardware = devices.hardware(),
                               .interrupted = stop == model::StopReason::interrupted,
                               .seconds = seconds,
                               .warnings = loaded.warnings};
  for (const Side side : both_sides) {
    const auto& revision = loaded.sides[side].revision;
    comparison.label[side] = revision.label;
    comparison.sha[side] = revision.commit.empty() ? std::nullopt : std::optional(revision.commit);
    if (!revision.work_tree) {
      comparison.arguments.push_back(revision.commit);
    }
  }
  comparison.arguments.append_range(loaded.policy.flags_to_repeat());
  verdict::GroupedWarnings warnings;
  for (const auto& each : measurements) {
    comparison.rows.push_back(
        verdict::judge_samples(each.samples(), each.rule(), loaded.policy.used.memory, stop));
    warnings.add(each.samples());
  }
  comparison.warnings.append_range(devices.warnings);
  comparison.warnings.append_range(warnings.lines());
  return comparison;
}

int compare_revisions(const CompareOptions& options, const Context& context) {
  const auto& selection = options.benchmarks.selection;
  const auto run = options.benchmarks.run_options();
  const auto outputs = prepare_outputs(options);

  // 1. Resolve.
  const auto revisions = resolve(options.names, context);
  project::Project project(revisions.repository, run, context.progress, outputs);
  auto loaded = load(project, revisions, options, context);

  // 2. Build.
  auto base = project.build(loaded.sides.base, "base");
  auto head = project.build(loaded.sides.head, "head");
  project.cache().trim();
  loaded.warnings.append_range(head.warnings);

  // 3. Match.
  project::fail_unloadable(base, head);
  project::fail_unloadable(head, base);
  const auto matches = verdict::select_benchmarks({.base = base.listing, .head = head.listing},
                                                  selection, loaded.policy);
  Measurements measurements;
  for (const auto& match : matches | std::views::filter(&verdict::Match::in_shard)) {
    measurements.emplace_back(match.pick(base.benchmarks, head.benchmarks), match.rule);
  }

  // 4. Measure.
  measure::Machine machine;
  machine.spent = {.builds = project.seconds_building(), .start_ups = project.seconds_listing()};
  const double start = machine.now();
  const auto stop = measure::measure_all(measurements, run, options.benchmarks.budget_seconds,
                                         machine, context.progress, loaded.policy.used.memory);
  context.progress.note(describe(machine.spent));

  // 5. Judge.
  auto comparison =
      verdict::with_policy(judge(measurements, stop, machine.now() - start, loaded, run.assignment),
                           matches, selection.shard, loaded.policy);

  // 6. Report.
  const Sides<std::string> result_files{
      .base =
          formats::pytest_json(base.commit, results_of(measurements, Side::base, run.assignment)),
      .head =
          formats::pytest_json(head.commit, results_of(measurements, Side::head, run.assignment))};
  const std::function<void()> add_profiles = [&] {
    profile::add_profiles(comparison, measurements, run, context.progress);
  };
  publish(comparison, result_files, options, project.cache(), context,
          options.profile ? add_profiles : nullptr);
  if (!options.record.empty()) {
    std::string lines;
    for (const auto& each : measurements) {
      lines += formats::recording_lines(each.samples());
    }
    files::write_atomically(options.record, lines);
  }
  return status_of(comparison);
}

/// Whether `name` is a file: by its extension, or by being one with a path that no branch has.
bool names_a_file(const std::string& name) {
  std::error_code missing;
  return text::lower(name).ends_with(".json") ||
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
  if (base.empty() && !context.github.inside_actions) {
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
  return compare_revisions(options, context);
}

}  // namespace rlbench::commands

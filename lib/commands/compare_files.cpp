#include <utility>

#include "lib/commands/publish.hpp"
#include "lib/commands/results.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/github/event.hpp"
#include "lib/project/project.hpp"
#include "lib/verdict/saved.hpp"

namespace rlbench::commands {
namespace {

/// The work tree's rlbench.toml, and that of the CI event's base if there is one.
config::PolicySources policy_sources(const Context& context, std::vector<std::string>& warnings) {
  const auto own = project::nearby_config();
  config::PolicySources sources{.work_tree = own.value_or(config::Config{}).policy,
                                .inside_actions = context.github.inside_actions};
  if (!own || !sources.inside_actions || !github::is_about_a_change(context.github)) {
    return sources;
  }
  try {
    auto change = github::change_of(context.github);
    change.from_merge_base = false;
    const auto revisions = git::fetch_change(change, cache::Cache::open(), context.progress);
    project::Project project(revisions.repository, {}, context.progress);
    sources.sides = {.base = project.load(revisions.base).policy, .head = own->policy};
  } catch (const Error& error) {
    sources.target = config::Policy{};
    warnings.push_back(
        std::string("base's rlbench.toml cannot be read, so its thresholds do not count: ") +
        error.what());
  }
  return sources;
}

/// Throws an Error if the output folder's files would put other content in place of an input.
void protect_inputs(const CompareOptions& options, const Sides<std::string>& result_files) {
  for (const Side side : both_sides) {
    const auto file = options.output / (side == Side::base ? "baseline.json" : "contender.json");
    for (const auto& input : {options.names.base, options.names.head}) {
      if (std::error_code missing; std::filesystem::equivalent(input, file, missing) &&
                                   files::read(file) != result_files[side]) {
        throw Error("--output would replace the input '" + input + "'", "name another folder");
      }
    }
  }
}

}  // namespace

int compare_files(const CompareOptions& options, const Context& context) {
  for (const auto& [given, refusal] :
       {std::pair{!options.record.empty(), "--record needs revisions: saved results hold no pairs"},
        {!options.benchmarks_from.empty(),
         "--benchmarks-from needs revisions: saved results are measured already"},
        {options.profile, "--profile needs revisions: saved results hold nothing to run"}}) {
    if (given) {
      throw Error(refusal, "leave it out");
    }
  }
  std::vector<std::string> warnings;
  const auto policy = config::effective_policy(policy_sources(context, warnings), options.policy);
  Sides<model::SavedFile> saved{.base = formats::read_results(options.names.base),
                                .head = formats::read_results(options.names.head)};
  const Sides<std::string> result_files{.base = std::exchange(saved.base.json, {}),
                                        .head = std::exchange(saved.head.json, {})};
  if (!options.output.empty()) {
    protect_inputs(options, result_files);
  }
  auto comparison = verdict::compare_saved(
      std::move(saved), options.benchmarks.selection, policy,
      options.statistic == "median" ? verdict::Statistic::median : verdict::Statistic::ops);
  comparison.warnings.append_range(warnings);
  comparison.arguments = {options.names.base, options.names.head};
  auto cache = cache::Cache::open();
  publish(comparison, result_files, options, cache, context);
  if (options.output.empty()) {
    cache.trim();
  }
  return status_of(comparison);
}

}  // namespace rlbench::commands

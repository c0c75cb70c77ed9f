#include "lib/project/project.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::project {
namespace {

namespace fs = std::filesystem;

constexpr const char* config_hint =
    "at the repository's root, write an rlbench.toml like:  [[suite]]  name = \"work\"  "
    "kind = \"command\"  run = \"./work\"  (one to a line)";

std::string describe(const git::Revision& revision) {
  return revision.work_tree ? "the work tree" : fmt::format("'{}'", revision.label);
}

std::string stage_label(const LoadedRevision& loaded, std::string_view role,
                        const config::SuiteConfig& config) {
  const auto& revision = loaded.revision;
  const auto which = revision.work_tree ? "work tree" : revision.commit.substr(0, 7);
  return fmt::format(
      "{}{}{}", role.empty() ? which : fmt::format("{} ({})", role, which),
      loaded.benchmarks_from.empty() ? "" : " with " + loaded.benchmarks_from + "'s benchmarks",
      loaded.suites.size() > 1 ? ", suite " + config.name : "");
}

std::vector<model::Benchmark> list(suite::Suite& suite, const suite::RunOptions& options,
                                   const std::string& what) {
  try {
    return suite.list(options);
  } catch (const suite::Failure& failure) {
    const auto message = fmt::format("cannot list the benchmarks of {}: {}{}", what, failure.what(),
                                     text::quote_output(failure.output()));
    throw Error(message,
                "check that the suite's `run` works in a fresh checkout, and suits its `kind`");
  } catch (const suite::CannotRun& unfit) {
    throw Error(fmt::format("cannot run {}: {}", what, unfit.what()), unfit.hint());
  } catch (const suite::Skipped&) {
    return {};
  }
}

}  // namespace

Project::Project(git::Repository repository, suite::RunOptions options,
                 progress::Progress& progress, std::vector<fs::path> outputs)
    : repository_(std::move(repository)),
      options_(std::move(options)),
      progress_(&progress),
      outputs_(std::move(outputs)) {}

LoadedRevision Project::load(const git::Revision& revision) {
  LoadedRevision loaded{.revision = revision,
                        .snapshot = git::Snapshot(repository_, revision, cache_, outputs_)};
  const auto own = loaded.snapshot.read(config::file_name);
  const auto name = revision.work_tree ? std::string(config::file_name)
                                       : fmt::format("{}:{}", revision.label, config::file_name);
  const auto parsed = own ? config::parse_config(*own, name, suite::kind_names()) : config();
  if (!parsed) {
    throw Error(fmt::format("there is no {} in {}{}", config::file_name, describe(revision),
                            revision.work_tree ? "" : " or in the work tree"),
                config_hint);
  }
  loaded.policy = parsed->policy;
  for (const auto& suite : parsed->suites) {
    builds::Recipe recipe{.command = suite.build, .device = options_.assignment.kind()};
    if (const auto& environment = options_.assignment.gpu && suite.cuda_environment
                                      ? suite.cuda_environment
                                      : suite.environment) {
      recipe.environment_yaml = loaded.snapshot.read(*environment);
      if (!recipe.environment_yaml && !own) {
        recipe.environment_yaml = files::try_read(repository_.root() / *environment);
      }
      if (!recipe.environment_yaml) {
        throw Error(fmt::format("the environment file '{}' of suite '{}' is not in {}",
                                *environment, suite.name, describe(revision)),
                    "give its path from the repository's root, and commit it");
      }
    }
    loaded.suites.push_back({.config = suite, .recipe = std::move(recipe)});
  }
  return loaded;
}

BuiltRevision Project::build(const LoadedRevision& loaded, std::string_view role) {
  const auto& revision = loaded.revision;
  BuiltRevision built{.commit = {.id = revision.commit,
                                 .time = revision.time,
                                 .author_time = revision.author_time,
                                 .dirty = loaded.snapshot.dirty(),
                                 .project = repository_.root().filename(),
                                 .branch = revision.branch}};
  std::set<std::string> fullnames;
  for (const auto& [config, recipe] : loaded.suites) {
    const auto& build = built.builds.emplace_back(builds::build(
        cache_, loaded.snapshot, recipe, stage_label(loaded, role, config), *progress_));
    const auto& suite = built.suites.emplace_back(suite::kind_of(config).open(
        config, {.checkout = build.checkout(),
                 .build_directory = build.directory(),
                 .environment =
                     process::without_secrets(options_.assignment.added_to(build.environment()))}));
    const auto what = fmt::format("suite '{}' in {}", config.name, describe(revision));
    for (const auto& benchmark : list(*suite, options_, what)) {
      if (!fullnames.insert(benchmark.fullname).second) {
        throw Error(fmt::format("{} has a second benchmark called '{}'", what, benchmark.fullname),
                    "rename one of the two: results are joined by that name");
      }
      built.listing.push_back(benchmark);
      built.benchmarks.push_back({.suite = suite.get(),
                                  .suite_name = config.name,
                                  .benchmark = benchmark,
                                  .may_slice = config.slice});
    }
  }
  return built;
}

std::optional<config::Config> Project::config() const {
  return config::read_config(repository_.root(), suite::kind_names());
}

config::PolicySources Project::policy_sources(const Sides<LoadedRevision>& sides,
                                              bool inside_actions) const {
  return {.work_tree = config().transform([](const config::Config& own) { return own.policy; }),
          .sides = Sides<config::Policy>{.base = sides.base.policy, .head = sides.head.policy},
          .inside_actions = inside_actions};
}

std::optional<config::Config> nearby_config() {
  return config::read_config(config::nearby_work_tree(), suite::kind_names());
}

}  // namespace rlbench::project

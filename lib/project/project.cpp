#include "lib/project/project.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/revision/text.hpp"

namespace rlbench::project {
namespace {

namespace fs = std::filesystem;

constexpr const char* config_hint =
    "at the repository's root, write an rlbench.toml like:  [[suite]]  name = \"work\"  "
    "kind = \"command\"  run = \"./work\"  (one to a line)";

std::optional<suite::Config> config_in(const fs::path& root) {
  const auto file = root / suite::config_name;
  if (!fs::exists(file)) {
    return std::nullopt;
  }
  return suite::parse_config(files::read(file), std::string(suite::config_name));
}

std::string describe(const revision::Revision& revision) {
  return revision.work_tree ? "the work tree" : fmt::format("'{}'", revision.label);
}

std::string stage_label(const Source& source, std::string_view role,
                        const suite::SuiteConfig& config) {
  const auto& revision = source.revision;
  const auto which = revision.work_tree ? "work tree" : revision.commit.substr(0, 7);
  return fmt::format("{}{}{}", role.empty() ? which : fmt::format("{} ({})", role, which),
                     source.lender.empty() ? "" : " with " + source.lender + "'s benchmarks",
                     source.config.suites.size() > 1 ? ", suite " + config.name : "");
}

std::vector<suite::Benchmark> list(const suite::Suite& suite, const suite::Conditions& conditions,
                                   const std::string& what) {
  try {
    return suite.list(conditions);
  } catch (const suite::Failure& failure) {
    const auto message = fmt::format("cannot list the benchmarks of {}: {}{}", what, failure.what(),
                                     revision::quote_output(failure.output(), std::string::npos));
    throw Error(message,
                "check that the suite's `run` works in a fresh checkout, and suits its `kind`");
  } catch (const suite::Unfit& unfit) {
    throw Error(fmt::format("cannot run {}: {}", what, unfit.what()), unfit.hint());
  } catch (const suite::Skipped&) {
    return {};
  }
}

}  // namespace

Project::Project(std::vector<fs::path> outputs)
    : Project(revision::Repository::discover(fs::current_path()), std::move(outputs)) {}

Project::Project(revision::Repository repository, std::vector<fs::path> outputs)
    : repository_(std::move(repository)),
      cache_(revision::Cache::open()),
      outputs_(std::move(outputs)) {}

revision::Revision Project::resolve(std::string_view name) const {
  return name.empty() ? repository_.work_tree() : repository_.resolve(name);
}

Source Project::load(const revision::Revision& revision, const suite::Conditions& conditions) {
  Source source{.revision = revision,
                .snapshot = revision::Snapshot(repository_, revision, cache_, outputs_)};
  const auto own = source.snapshot.read(suite::config_name);
  const auto name = revision.work_tree ? std::string(suite::config_name)
                                       : fmt::format("{}:{}", revision.label, suite::config_name);
  auto config = own ? suite::parse_config(*own, name) : config_in(repository_.root());
  if (!config) {
    throw Error(fmt::format("there is no {} in {}{}", suite::config_name, describe(revision),
                            revision.work_tree ? "" : " or in the work tree"),
                config_hint);
  }
  source.config = *std::move(config);
  for (const auto& suite : source.config.suites) {
    revision::Recipe recipe{.command = suite.build, .device = conditions.assignment.kind()};
    if (const auto& environment = conditions.assignment.gpu && suite.cuda_environment
                                      ? suite.cuda_environment
                                      : suite.environment) {
      recipe.environment_yaml = source.snapshot.read(*environment);
      if (!recipe.environment_yaml && !own) {
        recipe.environment_yaml = files::try_read(repository_.root() / *environment);
      }
      if (!recipe.environment_yaml) {
        throw Error(fmt::format("the environment file '{}' of suite '{}' is not in {}",
                                *environment, suite.name, describe(revision)),
                    "give its path from the repository's root, and commit it");
      }
    }
    source.recipes.push_back(std::move(recipe));
  }
  return source;
}

Built Project::build(const Source& source, std::string_view role,
                     const suite::Conditions& conditions, progress::Progress& progress) {
  const auto& revision = source.revision;
  Built built{.commit = {.id = revision.commit,
                         .time = revision.time,
                         .author_time = revision.author_time,
                         .dirty = source.snapshot.dirty(),
                         .project = repository_.root().filename(),
                         .branch = revision.branch}};
  std::set<std::string> fullnames;
  for (std::size_t i = 0; i < source.recipes.size(); ++i) {
    const auto& config = source.config.suites[i];
    const auto& build = built.builds.emplace_back(revision::build(
        cache_, source.snapshot, source.recipes[i], stage_label(source, role, config), progress));
    auto for_perf = conditions.assignment.told(build.environment());
    for_perf.try_emplace("PYTHONPERFSUPPORT", "1");
    const auto* suite_for_perf =
        built.suites_for_perf.emplace_back(suite::open(config, build.checkout(), for_perf)).get();
    const auto& suite = built.suites.emplace_back(
        suite::open(config, build.checkout(), conditions.assignment.told(build.environment())));
    const auto what = fmt::format("suite '{}' in {}", config.name, describe(revision));
    for (auto& benchmark : list(*suite, conditions, what)) {
      if (!fullnames.insert(benchmark.fullname).second) {
        throw Error(fmt::format("{} has a second benchmark called '{}'", what, benchmark.fullname),
                    "rename one of the two: results are joined by that name");
      }
      built.entrants.push_back({.suite = suite.get(),
                                .benchmark = std::move(benchmark),
                                .may_slice = config.slice,
                                .suite_for_perf = suite_for_perf});
    }
  }
  return built;
}

std::optional<suite::Config> Project::config() const { return config_in(repository_.root()); }

suite::Policy Project::policy(const Source& base, const Source& head) const {
  auto policy = config().value_or(head.config).policy;
  if (process::variable("GITHUB_ACTIONS") == "true") {
    // The change that renames a benchmark is the one that brings its alias.
    auto aliases = std::exchange(policy, base.config.policy).aliases;
    aliases.merge(policy.aliases);
    policy.aliases = std::move(aliases);
    policy.by_old_names = true;
  }
  return policy;
}

std::optional<suite::Config> nearby_config() {
  for (auto folder = fs::current_path();; folder = folder.parent_path()) {
    std::error_code unreadable;
    if (fs::exists(folder / ".git", unreadable)) {
      return config_in(folder);
    }
    if (folder == folder.parent_path()) {
      return std::nullopt;
    }
  }
}

}  // namespace rlbench::project

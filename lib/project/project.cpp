#include "lib/project/project.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/process/secrets.hpp"
#include "lib/project/named_paths.hpp"
#include "lib/python/hooks.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/text.hpp"

namespace rlbench::project {

/// A revision whose suites have been built, but not yet listed.
struct Builds {
  const LoadedRevision* loaded = nullptr;
  /// Head's files, if this is a base whose failures head may have repaired.
  const git::Snapshot* head = nullptr;
  /// For each suite: its build, which is null if that failed, and a path in it that head adds.
  std::vector<std::shared_ptr<const builds::Build>> builds;
  std::vector<std::optional<std::string>> added;
  /// What there is to say of the builds that failed.
  std::vector<StoppedPart> stopped_parts;
  std::vector<std::string> notes_on_base;
};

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

/// Adds the settings that have to hold for both sides, though only one's rlbench.toml has them yet.
config::SuiteConfig with_common_settings(config::SuiteConfig suite,
                                         const config::Config& work_tree) {
  for (const auto& own : work_tree.suites) {
    if (own.name == suite.name) {
      suite.align = own.align;
      suite.threads = own.threads;
      suite.isolate = suite.isolate || own.isolate;
      suite.share.append_range(own.share);
      suite.pass_env.append_range(own.pass_env);
    }
  }
  return suite;
}

/// A file or folder that the suite names, and that head adds.
std::optional<std::string> added_path(const config::SuiteConfig& suite, const git::Snapshot& base,
                                      const git::Snapshot* head) {
  if (head == nullptr) {
    return std::nullopt;
  }
  auto paths = head->present(named_paths(suite));
  const auto on_base = paths.empty() ? paths : base.present(paths);
  std::erase_if(paths, [&](const auto& path) { return std::ranges::contains(on_base, path); });
  return paths.empty() ? std::nullopt : std::optional(paths.front());
}

void note_failed_suite(const std::string& name, const Error& error, bool excusable,
                       const std::optional<std::string>& added, BuiltRevision& built) {
  if (added) {
    built.notes_on_base.push_back(
        fmt::format("suite '{}' names '{}', which head adds, so base has none of its benchmarks",
                    name, *added));
    return;
  }
  const std::string message = error.what();
  const auto line_end = std::min(message.find('\n'), message.size());
  const auto reason = text::trimmed(message.substr(0, line_end), ":");
  built.stopped_parts.push_back({.suite_name = name,
                                 .why = {.failed = true,
                                         .reason = reason,
                                         .output = message.substr(line_end),
                                         .excusable = excusable},
                                 .error = error});
}

/// Runs a step for the suite at `index`. Without `builds.head`, which might have repaired the
/// suite, a failure ends the run.
void attempt(const Builds& builds, std::size_t index, BuiltRevision& built, auto step) {
  try {
    step();
  } catch (const Error& error) {
    if (builds.head == nullptr) {
      throw;
    }
    const auto* unlisted = dynamic_cast<const suite::CannotRun*>(&error);
    note_failed_suite(builds.loaded->suites[index].config.name, error,
                      unlisted != nullptr && unlisted->excusable(), builds.added[index], built);
  }
}

bool has_failure(const BuiltRevision& built) {
  return std::ranges::any_of(built.stopped_parts,
                             [](const StoppedPart& part) { return part.why.failed; }) ||
         std::ranges::any_of(built.listing, [](const model::Benchmark& each) {
           return each.stopped && each.stopped->failed;
         });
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
  const auto nearby = config();
  const auto parsed = own ? config::parse_config(*own, name, suite::kind_keys()) : nearby;
  if (!parsed) {
    throw Error(fmt::format("there is no {} in {}{}", config::file_name, describe(revision),
                            revision.work_tree ? "" : " or in the work tree"),
                config_hint);
  }
  loaded.policy = parsed->policy;
  for (const auto& written : parsed->suites) {
    const auto suite = with_common_settings(written, nearby.value_or(config::Config()));
    loaded.suites.push_back(
        {.config = suite, .recipe = recipe_for(suite, loaded, own.has_value())});
  }
  return loaded;
}

builds::Recipe Project::recipe_for(const config::SuiteConfig& suite, const LoadedRevision& loaded,
                                   bool own_config) const {
  builds::Recipe recipe{.command = suite.build,
                        .install = suite.install,
                        .work_tree = work_tree_,
                        .device = options_.assignment.kind(),
                        .align = suite.align,
                        .passed_variables = suite.pass_env};
  if (const auto& environment = options_.assignment.gpu && suite.cuda_environment
                                    ? suite.cuda_environment
                                    : suite.environment) {
    recipe.environment_yaml = loaded.snapshot.read(*environment);
    if (!recipe.environment_yaml && !own_config) {
      recipe.environment_yaml = files::try_read(repository_.root() / *environment);
    }
    if (!recipe.environment_yaml) {
      throw Error(fmt::format("the environment file '{}' of suite '{}' is not in {}", *environment,
                              suite.name, describe(loaded.revision)),
                  "give its path from the repository's root, and commit it");
    }
  }
  for (const auto& path : suite.share) {
    if (path.starts_with('/')) {
      continue;
    }
    if (!fs::exists(work_tree_ / path)) {
      throw Error(
          fmt::format("suite '{}' shares '{}', which is not in the work tree", suite.name, path),
          "fetch or make it before you start rlbench, or take it out of `share`");
    }
    if (!std::ranges::contains(recipe.shared, path)) {
      recipe.shared.push_back(path);
    }
  }
  return recipe;
}

std::shared_ptr<const builds::Build> Project::open_build(const git::Snapshot& snapshot,
                                                         const builds::Recipe& recipe,
                                                         std::string_view role,
                                                         const std::string& label) {
  for (const auto& open : open_builds_) {
    // Each side has its own copy of the shared files, which it may change.
    if (auto build = open.build.lock(); build && open.snapshot_id == snapshot.id() &&
                                        open.recipe == recipe &&
                                        (open.role == role || recipe.shared.empty())) {
      progress_->begin("Building " + label);
      progress_->finish("cached");
      return build;
    }
  }
  auto build = std::make_shared<const builds::Build>(
      builds::build(cache_, snapshot, recipe, label, *progress_));
  open_builds_.push_back(
      {.snapshot_id = snapshot.id(), .recipe = recipe, .role = std::string(role), .build = build});
  return build;
}

BuiltRevision Project::build(const LoadedRevision& loaded, std::string_view role) {
  const auto builds = build_suites(loaded, role, nullptr);
  return as_listing(*progress_, seconds_listing_, [&] { return list_suites(builds); });
}

Sides<BuiltRevision> Project::build_both(const Sides<LoadedRevision>& sides) {
  const auto& head_files = sides.head.snapshot;
  const auto base = build_suites(
      sides.base, "base", head_files.id() == sides.base.snapshot.id() ? nullptr : &head_files);
  const auto head = build_suites(sides.head, "head", nullptr);
  return as_listing(*progress_, seconds_listing_, [&]() -> Sides<BuiltRevision> {
    if (auto built = list_together(base, head)) {
      return *std::move(built);
    }
    return {.base = list_suites(base), .head = list_suites(head)};
  });
}

Builds Project::build_suites(const LoadedRevision& loaded, std::string_view role,
                             const git::Snapshot* head) {
  const auto start = process::Clock::now();
  Builds builds{.loaded = &loaded, .head = head};
  BuiltRevision failures;
  for (const auto& [config, recipe] : loaded.suites) {
    builds.added.push_back(added_path(config, loaded.snapshot, head));
    auto& own = builds.builds.emplace_back();
    attempt(builds, builds.added.size() - 1, failures, [&] {
      own = open_build(loaded.snapshot, recipe, role, stage_label(loaded, role, config));
    });
  }
  builds.stopped_parts = failures.stopped_parts;
  builds.notes_on_base = failures.notes_on_base;
  seconds_building_ += process::seconds_since(start);
  return builds;
}

/// Head's Pythons import their benchmarks while base is listed. Returns nothing if that saves no
/// time, or if anything fails, since the sides may only have collided.
std::optional<Sides<BuiltRevision>> Project::list_together(const Builds& base, const Builds& head) {
  try {
    std::map<std::size_t, OpenSuite> early;
    for (std::size_t index = 0; index < head.builds.size(); ++index) {
      if (auto open = open_suite(head, index);
          head.loaded->suites[index].config.slice && open.suite->begin_listing(options_)) {
        early.emplace(index, std::move(open));
      }
    }
    if (early.empty() || !base.stopped_parts.empty()) {
      return std::nullopt;
    }
    auto strict_base = base;
    strict_base.head = nullptr;
    Sides<BuiltRevision> built{.base = list_suites(strict_base),
                               .head = list_suites(head, std::move(early))};
    if (has_failure(built.base) || has_failure(built.head)) {
      return std::nullopt;
    }
    return built;
  } catch (const Error&) {
    return std::nullopt;
  }
}

BuiltRevision Project::list_suites(const Builds& builds, std::map<std::size_t, OpenSuite> early) {
  const auto& loaded = *builds.loaded;
  const auto& revision = loaded.revision;
  BuiltRevision built{.commit = {.id = revision.commit,
                                 .time = revision.time,
                                 .author_time = revision.author_time,
                                 .dirty = loaded.snapshot.dirty(),
                                 .project = repository_.root().filename(),
                                 .branch = revision.branch},
                      .scratch = scratch_,
                      .builds = builds.builds,
                      .stopped_parts = builds.stopped_parts,
                      .notes_on_base = builds.notes_on_base};
  for (std::size_t index = 0; index < loaded.suites.size(); ++index) {
    if (!builds.builds[index]) {
      continue;
    }
    const auto& config = loaded.suites[index].config;
    if (const auto packages = builds.builds[index]->packages()) {
      built.packages[config.name] = *packages;
    }
    const auto list = [&] {
      auto begun = early.extract(index);
      built.add_suite(config, begun ? std::move(begun.mapped()) : open_suite(builds, index),
                      options_, fmt::format("suite '{}' in {}", config.name, describe(revision)));
    };
    const auto stopped_before = built.stopped_parts.size();
    attempt(builds, index, built, list);
    // Whatever head does would pass once base is excused, so one failure does not excuse it.
    if (auto& stopped = built.stopped_parts;
        stopped.size() > stopped_before && stopped.back().error && stopped.back().why.excusable) {
      stopped.pop_back();
      attempt(builds, index, built, list);
    }
  }
  return built;
}

OpenSuite Project::open_suite(const Builds& builds, std::size_t index) const {
  const auto& loaded = *builds.loaded;
  const auto& config = loaded.suites[index].config;
  const auto& build = *builds.builds[index];
  suite::BuildContext context{
      .checkout = build.checkout(),
      .build_directory = build.directory(),
      .work_tree = work_tree_,
      .environment = process::without_secrets(options_.assignment.added_to(build.environment()),
                                              config.pass_env)};
  if (const auto& threads = config.threads) {
    for (const char* variable : suite::thread_variables) {
      context.environment[variable] = std::to_string(*threads);
    }
  }
  python::add_python_hooks(context, scratch_->path() / config.kind);
  suite::Origin origin{
      .revision = describe(loaded.revision),
      .files = loaded.snapshot.files(),
      .entry = build.entry(),
      .checkout = build.checkout(),
      .cache_root = cache_.root(),
      .work_tree = work_tree_,
      .ignored = ignored_paths(),
      .share = config.share,
      .settings = fmt::format("{}", std::tie(config.kind, config.run, config.own, config.slice)),
      .environment = context.environment};
  for (const auto& each : builds.builds) {
    if (each) {
      origin.entries.push_back(each->entry());
    }
  }
  return {config,
          context,
          {.files_id = loaded.snapshot.id(),
           .origin = std::make_shared<const suite::Origin>(std::move(origin)),
           .lacks_named_file = builds.added[index].has_value()}};
}

std::vector<std::string> Project::ignored_paths() const {
  auto ignored =
      repository_.root() == work_tree_ ? repository_.ignored_paths() : std::vector<std::string>();
  std::erase_if(ignored, [&](const std::string& path) {
    const auto holds = [&](const fs::path& own) {
      return text::is_within(fs::weakly_canonical(fs::absolute(own)), work_tree_ / path);
    };
    return holds(cache_.root()) || std::ranges::any_of(outputs_, holds);
  });
  return ignored;
}

std::optional<config::Config> Project::config() const {
  return config::read_config(repository_.root(), suite::kind_keys());
}

config::PolicySources Project::policy_sources(const Sides<LoadedRevision>& sides,
                                              bool inside_actions) const {
  return {.work_tree = config().transform([](const config::Config& own) { return own.policy; }),
          .sides = Sides<config::Policy>{.base = sides.base.policy, .head = sides.head.policy},
          .inside_actions = inside_actions};
}

std::optional<config::Config> nearby_config() {
  return config::read_config(config::nearby_work_tree(), suite::kind_keys());
}

}  // namespace rlbench::project

#include "lib/project/project.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/process/secrets.hpp"
#include "lib/project/audit.hpp"
#include "lib/project/named_paths.hpp"
#include "lib/python/hooks.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/text.hpp"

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
    recipe.links.emplace(path, work_tree_ / path);
  }
  return recipe;
}

std::shared_ptr<const builds::Build> Project::open_build(const git::Snapshot& snapshot,
                                                         const builds::Recipe& recipe,
                                                         const std::string& label) {
  for (const auto& open : open_builds_) {
    if (auto build = open.build.lock();
        build && open.snapshot_id == snapshot.id() && open.recipe == recipe) {
      progress_->begin("Building " + label);
      progress_->finish("cached");
      return build;
    }
  }
  auto build = std::make_shared<const builds::Build>(
      builds::build(cache_, snapshot, recipe, label, *progress_));
  open_builds_.push_back({.snapshot_id = snapshot.id(), .recipe = recipe, .build = build});
  return build;
}

BuiltRevision Project::build(const LoadedRevision& loaded, std::string_view role) {
  return build(loaded, role, nullptr);
}

BuiltRevision Project::build_base(const Sides<LoadedRevision>& sides) {
  const auto& head = sides.head.snapshot;
  return build(sides.base, "base", head.id() == sides.base.snapshot.id() ? nullptr : &head);
}

/// Without `head`, which might have repaired it, the first suite that fails ends the run.
BuiltRevision Project::build(const LoadedRevision& loaded, std::string_view role,
                             const git::Snapshot* head) {
  const auto& revision = loaded.revision;
  BuiltRevision built{.commit = {.id = revision.commit,
                                 .time = revision.time,
                                 .author_time = revision.author_time,
                                 .dirty = loaded.snapshot.dirty(),
                                 .project = repository_.root().filename(),
                                 .branch = revision.branch},
                      .scratch = scratch_};
  std::vector<std::optional<std::string>> added;
  const auto attempt = [&](std::size_t index, auto action) {
    try {
      action();
    } catch (const Error& error) {
      if (head == nullptr) {
        throw;
      }
      const auto* unlisted = dynamic_cast<const suite::CannotRun*>(&error);
      note_failed_suite(loaded.suites[index].config.name, error,
                        unlisted != nullptr && unlisted->excusable(), added[index], built);
    }
  };
  const auto start = process::Clock::now();
  for (const auto& [config, recipe] : loaded.suites) {
    added.push_back(added_path(config, loaded.snapshot, head));
    auto& own = built.builds.emplace_back();
    attempt(added.size() - 1,
            [&] { own = open_build(loaded.snapshot, recipe, stage_label(loaded, role, config)); });
  }
  seconds_building_ += process::seconds_since(start);
  const auto end_of_builds = process::Clock::now();
  for (std::size_t index = 0; index < loaded.suites.size(); ++index) {
    const auto list = [&] { add_suite(loaded, index, added[index].has_value(), built); };
    const auto stopped_before = built.stopped_parts.size();
    if (built.builds[index]) {
      attempt(index, list);
    }
    // Whatever head does would pass once base is excused, so one failure does not excuse it.
    if (auto& stopped = built.stopped_parts;
        stopped.size() > stopped_before && stopped.back().error && stopped.back().why.excusable) {
      stopped.pop_back();
      attempt(index, list);
    }
  }
  seconds_listing_ += process::seconds_since(end_of_builds);
  return built;
}

void Project::add_suite(const LoadedRevision& loaded, std::size_t index, bool lacks_named_file,
                        BuiltRevision& built) {
  const auto& config = loaded.suites[index].config;
  const auto& build = *built.builds[index];
  if (const auto packages = build.packages()) {
    built.packages[config.name] = *packages;
  }
  auto ignored =
      repository_.root() == work_tree_ ? repository_.ignored_paths() : std::vector<std::string>();
  std::erase_if(ignored, [&](const std::string& path) {
    const auto holds = [&](const fs::path& own) {
      return text::is_within(fs::weakly_canonical(fs::absolute(own)), work_tree_ / path);
    };
    return holds(cache_.root()) || std::ranges::any_of(outputs_, holds);
  });
  Audit audit{.revision = describe(loaded.revision),
              .fingerprint = fingerprint_of(loaded.snapshot),
              .cache_root = cache_.root(),
              .work_tree = work_tree_,
              .entries = {std::from_range, built.builds | std::views::filter([](const auto& each) {
                                             return !!each;
                                           }) | std::views::transform(&builds::Build::entry)},
              .build_directory = build.directory(),
              .missing_inputs = missing_inputs(std::move(ignored), work_tree_, build.checkout())};
  for (const auto& path : config.share) {
    audit.shared.push_back(fs::weakly_canonical(work_tree_ / path));
  }
  const auto& kind = suite::kind_of(config);
  if (const auto& missing = audit.missing_inputs; kind.may_skip_work_unseen && !missing.empty()) {
    constexpr std::size_t named = 5;
    built.warnings.push_back(fmt::format(
        "the checkouts lack what git ignores, such as {}; if suite '{}' reads any of it, list that "
        "in its `share`",
        fmt::join(missing | std::views::take(named), ", "), config.name));
  }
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
  python::add_python_hooks(context, !audit.missing_inputs.empty(), scratch_->path() / config.kind);
  const auto check = [shared = std::make_shared<Audit>(audit)](
                         const auto& files, const auto& other) { return (*shared)(files, other); };
  built.add_suite(
      config, context, options_, fmt::format("suite '{}' in {}", config.name, audit.revision),
      {.fingerprint = audit.fingerprint, .audit = check, .lacks_named_file = lacks_named_file});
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

#include "lib/builds/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fmt/std.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/builds/conda.hpp"
#include "lib/builds/toolchain.hpp"
#include "lib/cache/manifest.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/git/git.hpp"
#include "lib/process/secrets.hpp"
#include "lib/progress/logged_run.hpp"
#include "lib/text/digest.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::builds {
namespace {

namespace fs = std::filesystem;

// The scripts lay out their builds the same way, so that ccache serves both.
constexpr std::string_view checkout_name = "src";
constexpr std::string_view directory_name = "build";
constexpr std::array built_folders{checkout_name, directory_name};
// Empty files, whose times say when the build ran.
constexpr std::string_view start_mark = "build.started";
constexpr std::string_view end_mark = "build.ended";
// The result of resolving `install` that the build was made with.
constexpr std::string_view resolution_name = "resolution";
constexpr std::uintmax_t ccache_share_of_limit = 4;

fs::path ccache_folder(const cache::Cache& cache) {
  return cache.root() / cache::part::ccache / "shared";
}

process::Environment environment_in(const cache::Cache& cache, const fs::path& entry,
                                    process::Environment environment) {
  environment["RLBENCH_CACHE_DIR"] = cache.root().string();
  environment["RLBENCH_BUILD_DIR"] = (entry / directory_name).string();
  environment["PWD"] = (entry / checkout_name).string();
  environment["GIT_CEILING_DIRECTORIES"] = entry.string();
  // A format of the user's own would hide ninja's progress.
  environment.erase("NINJA_STATUS");
  environment.erase("OLDPWD");
  environment["CCACHE_DIR"] = ccache_folder(cache).string();
  environment["CCACHE_BASEDIR"] = entry.string();
  environment["CCACHE_NOHASHDIR"] = "1";
  // Two environments may have one compiler, which finds each one's headers without being told.
  if (const auto prefix = environment.find("CONDA_PREFIX"); prefix != environment.end()) {
    environment["CCACHE_NAMESPACE"] = fs::path(prefix->second).filename().string();
  }
  // To ccache, zero would mean no bound.
  environment["CCACHE_MAXSIZE"] = fmt::format(
      "{}Ki", std::max<std::uintmax_t>(cache.limit_bytes() / ccache_share_of_limit / 1024, 1));
  if (!process::find_program("ccache", environment).empty()) {
    for (const char* language : {"C", "CXX", "CUDA"}) {
      environment[fmt::format("CMAKE_{}_COMPILER_LAUNCHER", language)] = "ccache";
    }
  }
  return environment;
}

/// Gives a command that fails an Error, and leaves its files for the user to look at.
void run_command(const cache::Cache& cache, const fs::path& entry, const Recipe& recipe,
                 const process::Command& command, std::string_view label,
                 progress::Progress& progress) {
  auto ccache = cache::CacheLease::lock(ccache_folder(cache));
  ccache.unlock();
  const auto log = entry / "build.log";
  const auto ran = progress::run_logged(command, log, progress);
  files::write_atomically(entry / end_mark, "");
  if (ran.exit.ok()) {
    return;
  }
  const auto tail = text::quote_output(ran.tail, 30);
  if (ran.disk_full()) {
    throw Error(fmt::format("the build of {} ran out of disk space:{}", label, tail),
                os_error("build", ENOSPC).hint());
  }
  files::write_atomically(entry / cache::failure_mark, "");
  const auto withheld = process::withheld_note(recipe.passed_variables);
  throw Error(fmt::format("the build of {} {}{}", label, ran.exit.describe(),
                          tail.empty() ? " and printed nothing" : ":" + tail),
              fmt::format("{}{}the whole log is in {}", withheld, withheld.empty() ? "" : "; ",
                          log.string()));
}

/// What a build holds on to besides its own folder.
struct Additions {
  std::optional<python::RevisionEnvironment> python;
  std::optional<SharedFiles> shared;
  fs::path repository_name;
};

/// Gives a checkout what it takes from the user's repository, which may be elsewhere next time.
void connect(const fs::path& checkout, const git::Snapshot& snapshot, Additions& additions) {
  // Paths through ../NAME/ then work as in the clone. The link may exist already.
  std::error_code exists;
  fs::create_directory_symlink(checkout_name, checkout.parent_path() / additions.repository_name,
                               exists);
  snapshot.add_git_folders(checkout);
  if (additions.shared) {
    additions.shared->add_to(checkout);
  }
}

/// Makes a cached build ready for use. If it has to be made instead, returns the outcome to show.
std::optional<std::string_view> reuse(const fs::path& entry, const git::Snapshot& snapshot,
                                      Additions& additions, std::string_view label,
                                      progress::Progress& progress) {
  if (!cache::restore_manifest(entry, built_folders)) {
    return fs::exists(entry / cache::completion_mark) ? "rebuilt, as its files had changed"
                                                      : "done";
  }
  connect(entry / checkout_name, snapshot, additions);
  auto& python = additions.python;
  // Resolving only new builds would give a cached side older versions than the other.
  if (python && python->prepare(entry / checkout_name, label, progress) !=
                    files::try_read(entry / resolution_name)) {
    return "rebuilt, as its packages had changed";
  }
  return std::nullopt;
}

void fill(const cache::Cache& cache, cache::CacheLease& lease, const git::Snapshot& snapshot,
          const Recipe& recipe, Additions& additions, process::Environment environment,
          std::string_view label, progress::Progress& progress) {
  const auto& entry = lease.path();
  const auto checkout = entry / checkout_name;
  auto& [python, shared, repository_name] = additions;
  try {
    files::make_directories(entry / directory_name);
    files::write_atomically(entry / start_mark, "");
    snapshot.extract(checkout);
    if (python || !recipe.command.empty()) {
      connect(checkout, snapshot, additions);
      if (recipe.align) {
        environment = with_aligning_compilers(environment, entry / "compilers");
      }
      std::vector<process::Command> steps;
      if (python) {
        files::write_atomically(entry / resolution_name,
                                python->prepare(checkout, label, progress));
        steps = python->commands(environment);
        environment = python->added_to(environment);
      }
      if (!recipe.command.empty()) {
        steps.push_back({.arguments = process::shell_arguments(recipe.command),
                         .directory = checkout,
                         .environment = environment});
      }
      for (const auto& step : steps) {
        run_command(cache, entry, recipe, step, label, progress);
      }
      snapshot.remove_git_folders(checkout);
      if (shared) {
        shared->take_out();
      }
    }
    cache::write_manifest(entry, built_folders);
  } catch (...) {
    if (std::error_code ignored; !fs::exists(lease.path() / cache::failure_mark, ignored)) {
      lease.erase();
    }
    progress.finish("failed");
    throw;
  }
}

}  // namespace

Build::Build(cache::CacheLease lease, std::optional<cache::CacheLease> conda,
             std::optional<python::RevisionEnvironment> python, std::optional<SharedFiles> shared,
             git::Snapshot snapshot, process::Environment environment)
    : lease_(std::move(lease)),
      conda_(std::move(conda)),
      python_(std::move(python)),
      shared_(std::move(shared)),
      snapshot_(std::move(snapshot)),
      environment_(std::move(environment)) {
  lease_.unlock();
}

fs::path Build::checkout() const { return lease_.path() / checkout_name; }

fs::path Build::directory() const { return lease_.path() / directory_name; }

Build build(cache::Cache& cache, const git::Snapshot& snapshot, const Recipe& recipe,
            std::string_view label, progress::Progress& progress) {
  auto outer = git::without_repository(
      process::without_secrets(process::current_environment(), recipe.passed_variables));
  std::optional<cache::CacheLease> conda;
  if (recipe.environment_yaml) {
    auto made = activate_conda(cache, *recipe.environment_yaml, outer, label, progress);
    conda = std::move(made.lease);
    outer = std::move(made.activated);
  }
  outer["RLBENCH_DEVICE"] = recipe.device;
  Additions additions;
  auto& [python, shared, repository_name] = additions;
  repository_name = recipe.work_tree.filename();
  if (!recipe.shared.empty()) {
    shared.emplace(cache, recipe.work_tree, recipe.shared);
  }
  if (!recipe.install.empty()) {
    outer = conda ? outer : python::with_user_environment(outer, recipe.work_tree);
    python.emplace(cache, recipe.install, outer);
  }
  const auto key =
      fmt::format("{}", std::tuple(snapshot.id(), snapshot.conversions(), recipe.command,
                                   recipe.environment_yaml, recipe.device, recipe.align,
                                   recipe.shared, shared ? recipe.work_tree : fs::path(),
                                   python ? recipe.install + python->base_description() : "",
                                   describe_toolchain(recipe.command + recipe.install, outer,
                                                      conda ? conda->path() : fs::path())));

  progress.begin(fmt::format("Building {}", label));
  // Benchmarks write in their checkout, so a copy that another run has is left to it.
  for (int copy = 0;; ++copy) {
    const auto folder =
        cache.root() / cache::part::builds / text::short_digest(key + std::to_string(copy));
    auto lease = cache::CacheLease::use_if_idle(folder);
    if (!lease) {
      continue;
    }
    auto environment = environment_in(cache, folder, outer);
    const auto rebuilt = reuse(folder, snapshot, additions, label, progress);
    if (rebuilt) {
      if (!cache::remove_folder(folder)) {
        continue;
      }
      fill(cache, *lease, snapshot, recipe, additions, environment, label, progress);
      connect(folder / checkout_name, snapshot, additions);
    }
    if (python) {
      python->end_installing();
      environment = python->added_to(std::move(environment));
    }
    progress.finish(rebuilt.value_or("cached"));
    return Build(*std::move(lease), std::move(conda), std::move(python), std::move(shared),
                 snapshot, std::move(environment));
  }
}

std::vector<BuildTime> build_times(const fs::path& cache_root) {
  std::vector<BuildTime> times;
  for (const auto& entry : cache::CacheLease::list(cache_root / cache::part::builds)) {
    std::error_code missing;
    const auto start = fs::last_write_time(entry / start_mark, missing);
    if (const auto end = fs::last_write_time(entry / end_mark, missing); !missing) {
      times.push_back({.entry = entry, .start = start, .end = end});
    }
  }
  return times;
}

}  // namespace rlbench::builds

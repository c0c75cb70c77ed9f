#include "lib/builds/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/builds/conda.hpp"
#include "lib/builds/log.hpp"
#include "lib/builds/toolchain.hpp"
#include "lib/cache/manifest.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/git/git.hpp"
#include "lib/text/digest.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::builds {
namespace {

namespace fs = std::filesystem;

// The scripts lay out their builds the same way, so that ccache serves both.
constexpr std::string_view checkout_name = "src";
constexpr std::string_view directory_name = "build";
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
void run_command(const cache::Cache& cache, const fs::path& entry, const std::string& command,
                 const process::Environment& environment, std::string_view label,
                 progress::Progress& progress) {
  auto ccache = cache::CacheLease::lock(ccache_folder(cache));
  ccache.unlock();
  const auto log = entry / "build.log";
  const auto ran = run_logged({.arguments = {"sh", "-c", command},
                               .directory = entry / checkout_name,
                               .environment = environment},
                              log, progress);
  if (ran.exit.ok()) {
    return;
  }
  const auto tail = text::quote_output(ran.tail, 30);
  if (ran.disk_full()) {
    throw Error(fmt::format("the build of {} ran out of disk space:{}", label, tail),
                os_error("build", ENOSPC).hint());
  }
  files::write_atomically(entry / cache::failure_mark, "");
  throw Error(fmt::format("the build of {} {}{}", label, ran.exit.describe(),
                          tail.empty() ? " and printed nothing" : ":" + tail),
              fmt::format("the whole log is in {}", log.string()));
}

void fill(const cache::Cache& cache, cache::CacheLease& lease, const git::Snapshot& snapshot,
          const std::string& command, const process::Environment& environment,
          std::string_view label, progress::Progress& progress) {
  try {
    files::make_directories(lease.path() / directory_name);
    snapshot.extract(lease.path() / checkout_name);
    if (!command.empty()) {
      run_command(cache, lease.path(), command, environment, label, progress);
    }
    cache::write_manifest(lease.path(), std::array{checkout_name, directory_name});
  } catch (...) {
    if (std::error_code ignored; !fs::exists(lease.path() / cache::failure_mark, ignored)) {
      lease.erase();
    }
    progress.finish("failed");
    throw;
  }
}

cache::CacheLease wait_for_lease(const fs::path& folder, std::string_view label,
                                 progress::Progress& progress) {
  bool told = false;
  return cache::CacheLease::lock(folder, [&] {
    if (!std::exchange(told, true)) {
      progress.note(fmt::format("Waiting for another run that is building {}", label));
    }
    progress.update(std::nullopt, "waiting");
  });
}

}  // namespace

Build::Build(cache::CacheLease lease, std::optional<cache::CacheLease> conda,
             process::Environment environment)
    : lease_(std::move(lease)), conda_(std::move(conda)), environment_(std::move(environment)) {
  lease_.unlock();
}

fs::path Build::checkout() const { return lease_.path() / checkout_name; }

fs::path Build::directory() const { return lease_.path() / directory_name; }

Build build(cache::Cache& cache, const git::Snapshot& snapshot, const Recipe& recipe,
            std::string_view label, progress::Progress& progress) {
  auto outer = git::without_repository(process::without_secrets(process::current_environment()));
  std::optional<cache::CacheLease> conda;
  if (recipe.environment_yaml) {
    auto made = activate_conda(cache, *recipe.environment_yaml, outer, label, progress);
    conda = std::move(made.lease);
    outer = std::move(made.activated);
  }
  outer["RLBENCH_DEVICE"] = recipe.device;
  const auto key =
      fmt::format("{} {} {} {} {}", snapshot.id(), recipe.device, text::digest(recipe.command),
                  text::digest(recipe.environment_yaml.value_or("")),
                  describe_toolchain(outer, conda ? conda->path() : fs::path()));

  progress.begin(fmt::format("Building {}", label));
  // No write lock is held while waiting for another, but ccache's, under which nobody waits.
  // A damaged copy that a run is still using is left to it, and the next copy is taken.
  for (int copy = 0;; ++copy) {
    const auto folder =
        cache.root() / cache::part::builds / text::short_digest(key + std::to_string(copy));
    auto lease = wait_for_lease(folder, label, progress);
    auto environment = environment_in(cache, folder, outer);
    if (cache::matches_manifest(folder)) {
      progress.finish("cached");
      return Build(std::move(lease), std::move(conda), std::move(environment));
    }
    const bool damaged = fs::exists(folder / cache::completion_mark);
    if (lease.alone() && cache::remove_folder(folder)) {
      fill(cache, lease, snapshot, recipe.command, environment, label, progress);
      progress.finish(damaged ? "rebuilt, as its files had changed" : "done");
      return Build(std::move(lease), std::move(conda), std::move(environment));
    }
  }
}

}  // namespace rlbench::builds

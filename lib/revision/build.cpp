#include "lib/revision/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/revision/conda.hpp"
#include "lib/revision/digest.hpp"
#include "lib/revision/git.hpp"
#include "lib/revision/log.hpp"
#include "lib/revision/manifest.hpp"
#include "lib/revision/text.hpp"
#include "lib/revision/toolchain.hpp"

namespace rlbench::revision {
namespace {

namespace fs = std::filesystem;

// The scripts lay out their builds the same way, so that ccache serves both.
constexpr std::string_view checkout_name = "src";
constexpr std::string_view directory_name = "build";
constexpr std::uintmax_t ccache_share_of_limit = 4;

fs::path ccache_folder(const Cache& cache) { return cache.root() / part::ccache / "shared"; }

process::Environment environment_in(const Cache& cache, const fs::path& entry,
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
void run_command(const Cache& cache, const fs::path& entry, const std::string& command,
                 const process::Environment& environment, std::string_view label,
                 progress::Progress& progress) {
  auto ccache = Entry::enter(ccache_folder(cache));
  ccache.leave_gate();
  const auto log = entry / "build.log";
  const auto outcome = follow({.arguments = {"sh", "-c", command},
                               .directory = entry / checkout_name,
                               .environment = environment},
                              log, progress);
  if (outcome.exit.ok()) {
    return;
  }
  const auto tail = quote_output(outcome.tail, 30);
  if (outcome.disk_full()) {
    throw Error(fmt::format("the build of {} ran out of disk space:{}", label, tail),
                os_error("build", ENOSPC).hint());
  }
  files::write_atomically(entry / failure_mark, "");
  throw Error(fmt::format("the build of {} {}{}", label, outcome.exit.describe(),
                          tail.empty() ? " and printed nothing" : ":" + tail),
              fmt::format("the whole log is in {}", log.string()));
}

void fill(const Cache& cache, Entry& entry, const Snapshot& snapshot, const std::string& command,
          const process::Environment& environment, std::string_view label,
          progress::Progress& progress) {
  try {
    files::make_directories(entry.path() / directory_name);
    snapshot.extract(entry.path() / checkout_name);
    if (!command.empty()) {
      run_command(cache, entry.path(), command, environment, label, progress);
    }
    write_manifest(entry.path(), std::array{checkout_name, directory_name});
  } catch (...) {
    if (std::error_code ignored; !fs::exists(entry.path() / failure_mark, ignored)) {
      entry.erase();
    }
    progress.finish("failed");
    throw;
  }
}

Entry wait_for_entry(const fs::path& folder, std::string_view label, progress::Progress& progress) {
  bool told = false;
  return Entry::enter(folder, [&] {
    if (!std::exchange(told, true)) {
      progress.note(fmt::format("Waiting for another run that is building {}", label));
    }
    progress.update(std::nullopt, "waiting");
  });
}

}  // namespace

Build::Build(Entry entry, std::optional<Entry> conda, process::Environment environment)
    : entry_(std::move(entry)), conda_(std::move(conda)), environment_(std::move(environment)) {
  entry_.leave_gate();
}

fs::path Build::checkout() const { return entry_.path() / checkout_name; }

fs::path Build::directory() const { return entry_.path() / directory_name; }

Build build(Cache& cache, const Snapshot& snapshot, const Recipe& recipe, std::string_view label,
            progress::Progress& progress) {
  auto outer = without_repository(process::without_secrets(process::current_environment()));
  std::optional<Entry> conda;
  if (recipe.environment_yaml) {
    auto made = activate_conda(cache, *recipe.environment_yaml, outer, label, progress);
    conda = std::move(made.entry);
    outer = std::move(made.activated);
  }
  outer["RLBENCH_DEVICE"] = recipe.device;
  const auto key = fmt::format("{} {} {} {} {}", snapshot.id(), recipe.device,
                               digest(recipe.command), digest(recipe.environment_yaml.value_or("")),
                               describe_toolchain(outer, conda ? conda->path() : fs::path()));

  progress.begin(fmt::format("Building {}", label));
  // No gate is held while waiting for another, but ccache's, inside which nobody waits.
  // A damaged copy that a run is still using is left to it, and the next copy is taken.
  for (int copy = 0;; ++copy) {
    const auto folder = cache.root() / part::builds / entry_name(key + std::to_string(copy));
    auto entry = wait_for_entry(folder, label, progress);
    auto environment = environment_in(cache, folder, outer);
    if (matches_manifest(folder)) {
      progress.finish("cached");
      return Build(std::move(entry), std::move(conda), std::move(environment));
    }
    const bool damaged = fs::exists(folder / completion_mark);
    if (entry.alone() && remove_folder(folder)) {
      fill(cache, entry, snapshot, recipe.command, environment, label, progress);
      progress.finish(damaged ? "rebuilt, as its files had changed" : "done");
      return Build(std::move(entry), std::move(conda), std::move(environment));
    }
  }
}

}  // namespace rlbench::revision

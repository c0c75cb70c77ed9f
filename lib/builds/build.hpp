#pragma once

// Stage 2, build. In: a snapshot of files, and a recipe. Out: a checkout and a build folder in the
// cache, and the environment in which to run their programs. A build is reused while its files, its
// recipe and its toolchain are the same, by one run at a time, and always as it was built.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/builds/shared_files.hpp"
#include "lib/cache/cache.hpp"
#include "lib/cache/lease.hpp"
#include "lib/git/snapshot.hpp"
#include "lib/process/command.hpp"
#include "lib/progress/progress.hpp"
#include "lib/python/environment.hpp"

namespace rlbench::builds {

struct Recipe {
  /// The build's script. When it is empty the files are only checked out.
  std::string command;
  /// The Python packages and projects to install before that, as pip's arguments.
  std::string install;
  /// The user's own checkout, whose virtual environment they may be for.
  std::filesystem::path work_tree;
  /// The content of a conda environment file.
  std::optional<std::string> environment_yaml;
  /// The value of $RLBENCH_DEVICE. Each device has builds of its own.
  std::string device = "cpu";
  /// Whether C and C++ are compiled with aligned functions and loops.
  bool align = false;
  /// The paths of the work tree of which the checkout gets a copy.
  std::vector<std::string> shared;
  /// The variables that it gets though they look secret.
  std::vector<std::string> passed_variables;

  bool operator==(const Recipe&) const = default;
};

/// A finished build. It and its environments stay in the cache while this object lives.
class Build {
 public:
  Build(cache::CacheLease lease, std::optional<cache::CacheLease> conda,
        std::optional<python::RevisionEnvironment> python, std::optional<SharedFiles> shared,
        git::Snapshot snapshot, process::Environment environment);

  /// Its folder in the cache, which holds the two below.
  [[nodiscard]] const std::filesystem::path& entry() const { return lease_.path(); }

  /// The revision's files. The paths of all builds in a cache have one length.
  [[nodiscard]] std::filesystem::path checkout() const;

  /// The folder that $RLBENCH_BUILD_DIR names.
  [[nodiscard]] std::filesystem::path directory() const;

  /// What `install` gave it; nothing without that key.
  [[nodiscard]] std::optional<model::Packages> packages() const {
    return python_ ? std::optional(python_->packages()) : std::nullopt;
  }

  /// The environment in which to run the build's programs.
  [[nodiscard]] const process::Environment& environment() const { return environment_; }

 private:
  cache::CacheLease lease_;
  std::optional<cache::CacheLease> conda_;
  std::optional<python::RevisionEnvironment> python_;
  std::optional<SharedFiles> shared_;
  git::Snapshot snapshot_;
  process::Environment environment_;
};

/// Finds the build in the cache or makes it, as a stage of `progress` called "Building <label>".
/// A failure throws an Error whose message holds the end of the log, on indented lines.
[[nodiscard]] Build build(cache::Cache& cache, const git::Snapshot& snapshot, const Recipe& recipe,
                          std::string_view label, progress::Progress& progress);

/// When the commands of the build in a folder of the cache ran.
struct BuildTime {
  std::filesystem::path entry;
  std::filesystem::file_time_type start;
  std::filesystem::file_time_type end;
};

[[nodiscard]] std::vector<BuildTime> build_times(const std::filesystem::path& cache_root);

}  // namespace rlbench::builds

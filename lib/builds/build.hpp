#pragma once

// Stage 2, build. In: a snapshot of files, and a recipe. Out: a checkout and a build folder in the
// cache, and the environment in which to run their programs. A build is reused while its files, its
// recipe and its toolchain are the same.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "lib/cache/cache.hpp"
#include "lib/cache/lease.hpp"
#include "lib/git/snapshot.hpp"
#include "lib/process/command.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::builds {

struct Recipe {
  /// The build's script for `sh -c`. When it is empty the files are only checked out.
  std::string command;
  /// The content of a conda environment file.
  std::optional<std::string> environment_yaml;
  /// The value of $RLBENCH_DEVICE. Each device has builds of its own.
  std::string device = "cpu";
};

/// A finished build. It and its conda environment stay in the cache while this object lives.
class Build {
 public:
  Build(cache::CacheLease lease, std::optional<cache::CacheLease> conda,
        process::Environment environment);

  /// The revision's files. The paths of all builds in a cache have one length.
  [[nodiscard]] std::filesystem::path checkout() const;

  /// The folder that $RLBENCH_BUILD_DIR names.
  [[nodiscard]] std::filesystem::path directory() const;

  /// The environment in which to run the build's programs.
  [[nodiscard]] const process::Environment& environment() const { return environment_; }

 private:
  cache::CacheLease lease_;
  std::optional<cache::CacheLease> conda_;
  process::Environment environment_;
};

/// Finds the build in the cache or makes it, as a stage of `progress` called "Building <label>".
/// A failure throws an Error whose message holds the end of the log, on indented lines.
[[nodiscard]] Build build(cache::Cache& cache, const git::Snapshot& snapshot, const Recipe& recipe,
                          std::string_view label, progress::Progress& progress);

}  // namespace rlbench::builds

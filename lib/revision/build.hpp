#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "lib/process/command.hpp"
#include "lib/progress/progress.hpp"
#include "lib/revision/cache.hpp"
#include "lib/revision/entry.hpp"
#include "lib/revision/snapshot.hpp"

namespace rlbench::revision {

struct Recipe {
  /// For `sh -c`, in the checkout. When it is empty the files are only checked out.
  std::string command;
  /// The content of a conda environment file.
  std::optional<std::string> environment_yaml;
  /// $RLBENCH_DEVICE. Each has builds of its own.
  std::string device = "cpu";
};

/// A finished build. It and its conda environment stay in the cache while this object lives.
class Build {
 public:
  Build(Entry entry, std::optional<Entry> conda, process::Environment environment);

  /// The revision's files. The paths of all builds in a cache have one length.
  [[nodiscard]] std::filesystem::path checkout() const;

  /// $RLBENCH_BUILD_DIR.
  [[nodiscard]] std::filesystem::path directory() const;

  /// What to run its programs in.
  [[nodiscard]] const process::Environment& environment() const { return environment_; }

 private:
  Entry entry_;
  std::optional<Entry> conda_;
  process::Environment environment_;
};

/// Finds the build in the cache or makes it, as a stage of `progress` called "Building <label>".
/// A failure throws an Error whose message holds the end of the log, on indented lines.
[[nodiscard]] Build build(Cache& cache, const Snapshot& snapshot, const Recipe& recipe,
                          std::string_view label, progress::Progress& progress);

}  // namespace rlbench::revision

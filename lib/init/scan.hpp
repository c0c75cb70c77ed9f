#pragma once

// For `rlbench init`: from a project's files to the suites that it has.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::init {

/// Content by path from the repository's root.
using Files = std::map<std::string, std::string>;

struct ProjectScan {
  /// The files that can show what kind of project it is, less other projects' code.
  Files files;
  /// How many more were left out because a configuration could not hold their names.
  std::size_t unnameable = 0;
};

/// A [[suite]] to be written.
struct DetectedSuite {
  std::string name;
  std::string kind;
  std::string build;
  std::string run;
  std::string install;
  std::vector<std::string> benchmarks;
  /// Its kind's own keys.
  std::string rate;
  std::map<std::string, std::vector<std::string>> lists;
  /// Its benchmarks are in C or C++.
  bool compiled = false;
  std::optional<int> threads;
};

/// What suits a project.
struct DetectedConfig {
  std::vector<DetectedSuite> suites;
  /// Suites that are written as comments, since the user has to adjust them first.
  std::vector<DetectedSuite> offers;
  /// What the suites leave out. Each completes "Not gated: ".
  std::vector<std::string> ungated;
  /// The actions that set up the workflow's toolchains, each with its one input, as YAML.
  std::map<std::string, std::string> toolchains;
  /// The commands, as words, with which the workflow installs what the suites need.
  std::vector<std::vector<std::string>> installs;
  /// What the user has to know or do.
  std::vector<std::string> notes;

  void install_from_apt(const std::string& package);
};

/// Reads those of `paths`, which start at `root`, that can show what kind of project it is.
[[nodiscard]] ProjectScan scan_project(const std::filesystem::path& root,
                                       const std::vector<std::string>& paths);

/// The path, written so that no program takes it for an option or for a file of arguments.
[[nodiscard]] std::string as_argument(const std::string& path);

[[nodiscard]] bool is_in_benchmark_folder(const std::string& file);

/// Whether it is Python of the project's own, and not of its tests, docs or examples.
[[nodiscard]] bool is_python_source(const std::string& file);

/// For each file, its outermost folder that is named for benchmarks, or else itself; no two alike.
[[nodiscard]] std::vector<std::string> benchmark_folders_of(const std::vector<std::string>& files);

}  // namespace rlbench::init

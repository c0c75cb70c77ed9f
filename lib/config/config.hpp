#pragma once

// In: the text of rlbench.toml, and flags. Out: the suites to build, the benchmarks to select, and
// the policy to judge them by. A mistake is an Error that names its line or its flag.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/config/policy.hpp"

namespace rlbench::config {

inline constexpr std::string_view file_name = "rlbench.toml";

/// One [[suite]].
struct SuiteConfig {
  std::string name;
  std::string kind;
  std::string build;
  std::string run;
  /// The script that runs, untimed, before each run of a command.
  std::string prepare;
  /// The path of a conda environment file, from the repository's root.
  std::optional<std::string> environment;
  /// The file that takes its place when a GPU is used.
  std::optional<std::string> cuda_environment;
  /// Whether the two sides' processes may exist together, and their long rounds be time-sliced.
  bool slice = true;
  /// Whether each benchmark has processes of its own from the start, in place of passes.
  bool isolate = false;
  /// Whether C and C++ are compiled with aligned functions and loops.
  bool align = false;
  /// Paths that both sides may use as they are: in the work tree, or absolute.
  std::vector<std::string> share;
  /// The variables that it gets though they look secret.
  std::vector<std::string> pass_env;
  /// The paths, from the repository's root, that define its benchmarks.
  std::optional<std::vector<std::string>> benchmarks;
};

struct Config {
  Policy policy;
  std::vector<SuiteConfig> suites;
};

/// Reads an rlbench.toml. `source` names it in errors, and `kinds` are the values of `kind`.
[[nodiscard]] Config parse_config(std::string_view text, const std::string& source,
                                  std::span<const std::string> kinds);

/// The configuration at the root of a work tree, if there is one.
[[nodiscard]] std::optional<Config> read_config(const std::optional<std::filesystem::path>& root,
                                                std::span<const std::string> kinds);

/// The root of the work tree that the current directory is in, found without starting git.
[[nodiscard]] std::optional<std::filesystem::path> nearby_work_tree();

/// Reads "2.5" or "2.5%". `source` says where the user wrote it.
[[nodiscard]] double parse_percent(std::string_view text, std::string_view source);

/// As parse_percent, for a loss of speed, which cannot reach 100%.
[[nodiscard]] double parse_threshold(std::string_view text, std::string_view source);

}  // namespace rlbench::config

#pragma once

// In: the text of rlbench.toml, and flags. Out: the suites to build, the benchmarks to select, and
// the policy to judge them by. A mistake is an Error that names its line or its flag.

#include <filesystem>
#include <map>
#include <optional>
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
  /// The text in front of its benchmarks' fullnames.
  std::string prefix;
  std::string build;
  std::string run;
  /// The Python packages and projects that each revision gets, as pip's arguments.
  std::string install;
  /// The keys that only its kind has. A text is a list of one.
  std::map<std::string, std::vector<std::string>, std::less<>> own;
  /// The path of a conda environment file, from the repository's root.
  std::optional<std::string> environment;
  /// The file that takes its place when a GPU is used.
  std::optional<std::string> cuda_environment;
  /// Whether the two sides' processes may exist together, and their long rounds be time-sliced.
  bool slice = true;
  /// Whether each benchmark has processes of its own from the start, in place of passes.
  bool isolate = false;
  /// The size that thread pools are told to take; nothing leaves them their own.
  std::optional<int> threads;
  /// Whether C and C++ are compiled with aligned functions and loops.
  bool align = false;
  /// Paths that both sides may use as they are: in the work tree, or absolute.
  std::vector<std::string> share;
  /// The variables that it gets though they look secret.
  std::vector<std::string> pass_env;
  /// The paths, from the repository's root, that define its benchmarks.
  std::optional<std::vector<std::string>> benchmarks;

  /// The text of one of its own keys; empty if it is not given.
  [[nodiscard]] std::string own_text(std::string_view key) const {
    const auto found = own.find(key);
    return found == own.end() ? "" : found->second.front();
  }
};

/// What a kind of suite adds to a [[suite]].
struct KindKeys {
  /// Its own keys, with spaces between them: those that take a text, a list of them, and a list of
  /// paths.
  std::string_view texts;
  std::string_view lists;
  std::string_view paths;
  /// Those of `texts` that say what is timed.
  std::string_view timing;
  /// The `run` and the `install` of a suite that gives no `run`. Without the first, it must.
  std::string_view default_run;
  std::string_view default_install;
  /// Throws an Error, which starts with `where`, if its own keys make no sense.
  void (*check)(const SuiteConfig&, const std::string& where) = nullptr;
};

using Kinds = std::map<std::string, KindKeys>;

struct Config {
  Policy policy;
  std::vector<SuiteConfig> suites;
};

/// Reads an rlbench.toml. `source` names it in errors.
[[nodiscard]] Config parse_config(std::string_view text, const std::string& source,
                                  const Kinds& kinds);

/// The configuration at the root of a work tree, if there is one.
[[nodiscard]] std::optional<Config> read_config(const std::optional<std::filesystem::path>& root,
                                                const Kinds& kinds);

/// The root of the work tree that the current directory is in, found without starting git.
[[nodiscard]] std::optional<std::filesystem::path> nearby_work_tree();

/// Reads "2.5" or "2.5%". `source` says where the user wrote it.
[[nodiscard]] double parse_percent(std::string_view text, std::string_view source);

/// As parse_percent, for a loss of speed, which cannot reach 100%.
[[nodiscard]] double parse_threshold(std::string_view text, std::string_view source);

}  // namespace rlbench::config

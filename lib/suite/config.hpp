#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/suite/pattern.hpp"

namespace rlbench::suite {

inline constexpr std::string_view config_name = "rlbench.toml";

enum class Kind : std::uint8_t { native, command, pytest, google_benchmark };

struct SuiteConfig {
  std::string name;
  Kind kind = Kind::command;
  std::string build;
  std::string run;
  /// The path of a conda environment file, from the repository's root.
  std::optional<std::string> environment;
  /// Takes its place when a GPU is used.
  std::optional<std::string> cuda_environment;
  /// Whether long rounds may be time-sliced.
  bool slice = true;
  /// The paths, from the repository's root, that define its benchmarks.
  std::optional<std::vector<std::string>> benchmarks;
};

struct PatternThreshold {
  Pattern pattern;
  double pct = 0;
};

/// What rlbench.toml says about judging.
struct Policy {
  double threshold_pct = 5;
  /// In the file's order; the first that matches counts.
  std::vector<PatternThreshold> thresholds;
  double memory_threshold_pct = 10;
  double memory_floor_mib = 2;
  /// Old fullname to new fullname.
  std::map<std::string, std::string> aliases;
  /// The thresholds are base's, so a renamed benchmark has that of its old name.
  bool by_old_names = false;

  [[nodiscard]] double threshold_for(const std::string& fullname) const;
};

struct Config {
  Policy policy;
  std::vector<SuiteConfig> suites;
};

/// `source` names the file in errors.
[[nodiscard]] Config parse_config(std::string_view text, const std::string& source);

/// Reads "2.5" or "2.5%". `source` says where the user wrote it.
[[nodiscard]] double parse_percent(std::string_view text, std::string_view source);

/// As parse_percent, for a loss of speed, which cannot reach 100%.
[[nodiscard]] double parse_threshold(std::string_view text, std::string_view source);

}  // namespace rlbench::suite

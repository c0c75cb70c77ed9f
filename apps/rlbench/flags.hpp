#pragma once

// Flags that several subcommands share.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps/rlbench/device_flags.hpp"
#include "apps/rlbench/subcommands.hpp"
#include "lib/project/lineup.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::cli {

struct BenchmarkFlags {
  std::vector<std::string> patterns;
  bool all = false;
  project::Shard shard;
  double timeout_seconds = suite::Conditions{}.timeout_seconds;
  DeviceFlags devices;

  void declare(CLI::App& command);
  /// All but --shard.
  void declare_unsharded(CLI::App& command);

  [[nodiscard]] project::Selection selection() const;
  [[nodiscard]] suite::Conditions conditions() const;
};

void declare_budget(CLI::App& command, std::optional<double>& seconds);

/// `names` are what the command calls its sides; "base" and "head" are always understood.
void declare_benchmarks_from(CLI::App& command, std::optional<compare::Side>& side,
                             const compare::Sides<std::string>& names = {.base = "base",
                                                                         .head = "head"});

/// An optional revision; left empty when not given.
void declare_revision(CLI::App& command, const std::string& name, std::string& revision,
                      const std::string& description);

[[nodiscard]] std::vector<suite::Pattern> to_patterns(std::span<const std::string> texts,
                                                      std::string_view flag);

/// Throws an Error unless `value` is one of `choices`.
void check_choice(std::string_view flag, std::string_view value,
                  const std::vector<std::string>& choices);

}  // namespace rlbench::cli

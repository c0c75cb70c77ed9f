#pragma once

// From the user's pytest command to one that starts a worker in a revision's checkout.

#include <filesystem>
#include <string>
#include <string_view>

#include "lib/process/command.hpp"
#include "lib/suite/config.hpp"

namespace rlbench::suite {

struct PytestPlaces {
  std::filesystem::path checkout;
  std::filesystem::path work_tree;
  /// The folder that holds the plugin.
  std::filesystem::path plugin;
};

/// `run`, with two changes: a PYTHONPATH that it sets starts with $RLBENCH_PYTEST_PLUGIN, and a
/// virtual environment that only the work tree has is found under $RLBENCH_WORK_TREE.
[[nodiscard]] std::string adapt_script(std::string_view run, const PytestPlaces& places);

[[nodiscard]] process::Command pytest_command(const SuiteConfig& config, const PytestPlaces& places,
                                              process::Environment environment);

}  // namespace rlbench::suite

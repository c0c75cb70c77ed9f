#pragma once

#include <filesystem>
#include <memory>

#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// The tests that the suite's pytest command collects and that use the `benchmark` fixture.
/// `environment` is a build's: the plugin is written to its $RLBENCH_BUILD_DIR.
[[nodiscard]] std::unique_ptr<Suite> pytest_suite(const SuiteConfig& config,
                                                  const std::filesystem::path& checkout,
                                                  const process::Environment& environment);

}  // namespace rlbench::suite

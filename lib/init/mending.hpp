#pragma once

// The lines of rlbench.toml that `rlbench init --check` offers.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/config/config.hpp"

namespace rlbench::init {

/// The line `exclude = [...]`, with the patterns that it has and one for each of `fullnames`.
[[nodiscard]] std::string exclude_line(std::span<const config::Pattern> present,
                                       std::span<const std::string> fullnames);

/// What to add to the suite's `install`, if `failure` says that Python lacks a module.
[[nodiscard]] std::optional<std::string> install_hint(const config::SuiteConfig& suite,
                                                      std::string_view failure);

}  // namespace rlbench::init

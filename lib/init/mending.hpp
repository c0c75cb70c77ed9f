#pragma once

// The lines of rlbench.toml that `rlbench init --check` offers.

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "lib/config/config.hpp"

namespace rlbench::init {

/// The line `exclude = [...]`, with the patterns that it has and one for each of `fullnames`.
[[nodiscard]] std::string exclude_line(std::span<const config::Pattern> present,
                                       std::span<const std::string> fullnames);

/// The top-level module that Python could not find, if `failure` tells of one.
[[nodiscard]] std::optional<std::string> missing_module(std::string_view failure);

/// Advice that ends with the suite's `install`, with a package for each of `modules`.
[[nodiscard]] std::string install_hint(const config::SuiteConfig& suite,
                                       const std::set<std::string>& modules);

}  // namespace rlbench::init

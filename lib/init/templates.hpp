#pragma once

// In: the suites that each kind detected in a project. Out: the text of the files that
// `rlbench init` writes, an rlbench.toml and a workflow.

#include <string>
#include <string_view>

#include "lib/init/scan.hpp"

namespace rlbench::init {

/// Stands for the repository and revision of rlbench until the user names them.
inline constexpr std::string_view placeholder_action = "OWNER/rlbench@main";

/// An rlbench.toml. Without suites, it has one of kind `command` in comments.
[[nodiscard]] std::string config_text(const DetectedConfig& detected);

/// Throws an Error unless `action` has the form OWNER/NAME@REF.
[[nodiscard]] std::string workflow_text(const DetectedConfig& detected, const std::string& action);

}  // namespace rlbench::init

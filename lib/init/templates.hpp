#pragma once

// In: the suites that each kind detected in a project. Out: the text of the files that
// `rlbench init` writes, an rlbench.toml and a workflow.

#include <string>
#include <string_view>

#include "lib/init/scan.hpp"

namespace rlbench::init {

/// Stands for the repository and revision of rlbench until the user names them.
inline constexpr std::string_view placeholder_action = "OWNER/rlbench@main";

/// A string of TOML. The text holds no control character but newlines.
[[nodiscard]] std::string toml_text(const std::string& text);

/// The [[suite]] for one of the suites of `detected`.
[[nodiscard]] std::string suite_text(const DetectedSuite& suite, const DetectedConfig& detected);

/// An rlbench.toml. Without suites, it has one of kind `command` in comments.
[[nodiscard]] std::string config_text(const DetectedConfig& detected);

/// Throws an Error unless `action` has the form OWNER/NAME@REF. `default_branch` may be empty.
[[nodiscard]] std::string workflow_text(const DetectedConfig& detected, const std::string& action,
                                        const std::string& default_branch);

}  // namespace rlbench::init

#pragma once

// The text of the files that `rlbench init` writes.

#include <string>
#include <string_view>

#include "lib/init/proposal.hpp"

namespace rlbench::init {

/// Stands for the repository and revision of rlbench until the user names them.
inline constexpr std::string_view placeholder_action = "OWNER/rlbench@main";

/// An rlbench.toml. Without suites, it has one of kind `command` in comments.
[[nodiscard]] std::string draft_config(const Proposal& proposal);

/// Throws an Error unless `action` has the form OWNER/NAME@REF.
[[nodiscard]] std::string draft_workflow(const Proposal& proposal, const std::string& action);

}  // namespace rlbench::init

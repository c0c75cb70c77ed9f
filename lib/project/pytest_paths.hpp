#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rlbench::project {

/// The paths that a shell command may be giving pytest to collect from, starting where the command
/// does. The value of an unknown option is among them, so keep only those that exist. Empty when it
/// cannot be told: the command names none, the whole folder, modules, or what a variable holds.
[[nodiscard]] std::vector<std::string> pytest_paths(std::string_view command);

}  // namespace rlbench::project

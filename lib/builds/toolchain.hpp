#pragma once

#include <filesystem>
#include <string>

#include "lib/process/command.hpp"

namespace rlbench::builds {

/// A text that changes when `environment` would compile differently: its flags, and the place, size
/// and time of its compilers. Those of the conda environment at `conda_prefix` (empty for none) go
/// by name alone, so that making that environment again keeps its builds.
[[nodiscard]] std::string describe_toolchain(const process::Environment& environment,
                                             const std::filesystem::path& conda_prefix);

}  // namespace rlbench::builds

#pragma once

#include <filesystem>
#include <string>

#include "lib/process/command.hpp"

namespace rlbench::builds {

/// A text that changes when `command` would compile differently in `environment`: the processor,
/// the usual flags, the variables that it names, and the place, size and time of the compilers.
/// Those of the conda environment at `conda_prefix` (empty for none) go by name alone, so that
/// making that environment again keeps its builds.
[[nodiscard]] std::string describe_toolchain(const std::string& command,
                                             const process::Environment& environment,
                                             const std::filesystem::path& conda_prefix);

/// `environment`, with C and C++ compilers that align functions and loops. They are scripts, which
/// it writes in `folder`, so a build need not heed CFLAGS.
[[nodiscard]] process::Environment with_aligning_compilers(process::Environment environment,
                                                           const std::filesystem::path& folder);

}  // namespace rlbench::builds

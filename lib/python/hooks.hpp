#pragma once

// Every Python that a suite starts loads the hooks in worker/, which make it import the revision's
// own code.

#include <filesystem>
#include <string_view>

#include "lib/suite/build_context.hpp"

namespace rlbench::python {

/// The folder of the hooks, inside a build folder.
inline constexpr std::string_view hooks_folder = ".rlbench-python";

/// Writes the hooks into the build folder, and adds them to the environment. `needed_mark` is a
/// file, the same for both sides, that they make once they correct an import. Until then they stay
/// out of a command's timed runs.
void add_python_hooks(suite::BuildContext& build, const std::filesystem::path& needed_mark);

}  // namespace rlbench::python

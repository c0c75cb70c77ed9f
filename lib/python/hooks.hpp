#pragma once

// Every Python that a suite starts loads the hooks in worker/, which make it import the revision's
// own code. They log what they cannot correct.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "lib/suite/build_context.hpp"

namespace rlbench::python {

/// The folder of the hooks, inside a build folder.
inline constexpr std::string_view hooks_folder = ".rlbench-python";

struct PythonLog {
  /// The project's modules that did not come from the revision: each one's file, and its name.
  std::map<std::string, std::string> foreign_modules;
  /// Paths that were looked for, and that the work tree has but the checkout lacks.
  std::set<std::string> missed_paths;
};

/// Writes the hooks into the build folder, and adds them to the environment. `watch_reads` has the
/// first pair's processes log their missed paths. `needed_mark` is a file, the same for both sides,
/// that they make once they correct an import; until then they stay out of a command's timed runs.
void add_python_hooks(suite::BuildContext& build, bool watch_reads,
                      const std::filesystem::path& needed_mark);

/// Returns what the hooks have logged since the last call.
[[nodiscard]] PythonLog take_python_log(const std::filesystem::path& build_directory);

}  // namespace rlbench::python

#pragma once

// The user's own Python, on top of which each revision's environment lies.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/process/command.hpp"

namespace rlbench::python {

/// Whether the folder is a virtual environment, or one of conda's.
[[nodiscard]] bool is_environment(const std::filesystem::path& folder);

/// `environment`, with the work tree's .venv or venv first on PATH if that has no pytest.
[[nodiscard]] process::Environment with_user_environment(process::Environment environment,
                                                         const std::filesystem::path& work_tree);

struct UserPython {
  std::filesystem::path program;
  /// Its version and platform, which decide the wheels that suit it.
  std::string version;
  /// The folders of its packages, in the order in which it searches them.
  std::vector<std::string> sites;
  /// Its packages' versions, by their normalised names.
  std::map<std::string, std::string> packages;
  /// The variables that tell uv what pip is configured to do, such as which index to use.
  process::Environment uv_variables;
};

/// Asks the python3 on `environment`'s PATH, and its pip. Each is asked once in a run.
[[nodiscard]] const UserPython& user_python(const process::Environment& environment);

/// The uv_variables for what `pip config list` has printed.
[[nodiscard]] process::Environment uv_variables_for(std::string_view pip_config);

/// The arguments that run a script of scripts/, which sees no folder of the project.
[[nodiscard]] std::vector<std::string> script_arguments(const std::filesystem::path& program,
                                                        const std::string& script);

/// A package's name in the form under which all its spellings are equal.
[[nodiscard]] std::string normalised(std::string_view name);

}  // namespace rlbench::python

#pragma once

// The user's pytest command, as shell text: reading it, and adapting it to a revision's checkout.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::python {

struct PytestFolders {
  std::filesystem::path checkout;
  std::filesystem::path work_tree;
};

/// `run`, with two changes: a PYTHONPATH that it sets starts with $RLBENCH_PYTHON_HOOKS, and a
/// virtual environment that only the work tree has is found under $RLBENCH_WORK_TREE.
[[nodiscard]] std::string adapt_script(std::string_view run, const PytestFolders& folders);

/// The paths that `run` may be giving pytest to collect from, starting where the command does. The
/// value of an unknown option is among them, so keep only those that exist. Empty when they cannot
/// be told: the command names none, the whole folder, modules, or what a variable holds.
[[nodiscard]] std::vector<std::string> pytest_paths(std::string_view run);

}  // namespace rlbench::python

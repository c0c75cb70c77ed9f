#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "lib/process/command.hpp"

namespace rlbench::suite {

/// The build that a suite runs in.
struct BuildContext {
  std::filesystem::path checkout;
  std::filesystem::path build_directory;
  /// The user's own checkout, which has their environments and the files that git ignores.
  std::filesystem::path work_tree;
  process::Environment environment;

  /// The command that runs `script` in the checkout.
  [[nodiscard]] process::Command shell_command(const std::string& script) const;
};

/// A shell_command with more arguments for its last command, or in place of its "$@".
[[nodiscard]] process::Command with_arguments(process::Command command,
                                              const std::vector<std::string>& arguments);

/// The variables from which numerical libraries take the size of their pools.
inline constexpr std::array thread_variables{"OMP_NUM_THREADS",   "OPENBLAS_NUM_THREADS",
                                             "MKL_NUM_THREADS",   "BLIS_NUM_THREADS",
                                             "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS"};

}  // namespace rlbench::suite

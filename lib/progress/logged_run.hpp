#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "lib/process/command.hpp"
#include "lib/process/tree.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::progress {

/// How a command ended, and the end of its output.
struct LoggedRun {
  process::Exit exit;
  std::string tail;

  [[nodiscard]] bool disk_full() const;
};

/// Runs a command, showing how far it is and, unless `log` is empty, copying its output there.
[[nodiscard]] LoggedRun run_logged(const process::Command& command,
                                   const std::filesystem::path& log, Progress& progress);

/// The share done that a line of ninja ("[3/12] ...") or of make ("[ 25%] ...") states.
[[nodiscard]] std::optional<double> share_done(std::string_view line);

}  // namespace rlbench::progress

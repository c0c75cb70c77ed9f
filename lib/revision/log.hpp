#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "lib/process/command.hpp"
#include "lib/process/tree.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::revision {

/// How a command that was followed ended.
struct Outcome {
  process::Exit exit;
  /// The end of its output.
  std::string tail;

  [[nodiscard]] bool disk_full() const;
};

/// Runs a command, showing how far it is and, unless `log` is empty, copying its output there.
[[nodiscard]] Outcome follow(const process::Command& command, const std::filesystem::path& log,
                             progress::Progress& progress);

/// The share done that a line of ninja ("[3/12] ...") or of make ("[ 25%] ...") states.
[[nodiscard]] std::optional<double> share_done(std::string_view line);

}  // namespace rlbench::revision

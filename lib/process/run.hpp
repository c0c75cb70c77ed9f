#pragma once

#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "lib/process/command.hpp"
#include "lib/process/tree.hpp"

namespace rlbench::process {

struct Captured {
  Exit exit;
  std::string output;
  std::string errors;
  /// The command was killed for taking too long, or for printing too much.
  bool timed_out = false;
  bool flooded = false;
};

struct Limits {
  double seconds = std::numeric_limits<double>::infinity();
  /// The bound on its output and errors together.
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
};

/// Runs a command to its end, with `input` as its standard input.
[[nodiscard]] Captured capture(const Command& command, std::string_view input = {},
                               const Limits& limits = {});

/// Runs a command to its end, passing on its output and errors as they come. While it is silent,
/// `on_output` gets an empty text a few times a second.
[[nodiscard]] Exit stream(const Command& command,
                          const std::function<void(std::string_view)>& on_output);

}  // namespace rlbench::process

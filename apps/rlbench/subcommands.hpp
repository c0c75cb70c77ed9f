#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>

#include "lib/commands/commands.hpp"

namespace rlbench::cli {

/// Runs a subcommand with the flags that were parsed, and returns the exit status.
using Action = std::function<int(const commands::Context&)>;

/// The action that calls `command` with `options`, as they are by then.
template <typename Options>
Action calling(int (*command)(const Options&, const commands::Context&),
               std::shared_ptr<Options> options) {
  return [command, options = std::move(options)](const commands::Context& context) {
    return command(*options, context);
  };
}

// Each declares its flags on the subcommand that it is given.
[[nodiscard]] Action define_compare(CLI::App& command);
[[nodiscard]] Action define_run(CLI::App& command);
[[nodiscard]] Action define_list(CLI::App& command);
[[nodiscard]] Action define_bisect(CLI::App& command);
[[nodiscard]] Action define_report(CLI::App& command);
[[nodiscard]] Action define_comment(CLI::App& command);
[[nodiscard]] Action define_history(CLI::App& command);
[[nodiscard]] Action define_init(CLI::App& command);
[[nodiscard]] Action define_doctor(CLI::App& command);
[[nodiscard]] Action define_cache(CLI::App& command);
[[nodiscard]] Action define_action_step(CLI::App& command);
[[nodiscard]] Action define_completion(CLI::App& command);

}  // namespace rlbench::cli

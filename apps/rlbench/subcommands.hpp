#pragma once

#include <functional>

namespace CLI {
class App;
}

namespace rlbench::cli {

inline constexpr int exit_passed = 0;
inline constexpr int exit_gate_failed = 1;
inline constexpr int exit_not_judged = 2;
inline constexpr int exit_interrupted = 130;

/// Runs a subcommand with the flags that were parsed, and returns the exit status.
using Action = std::function<int()>;

// Each declares its flags on the subcommand that it is given.
[[nodiscard]] Action define_compare(CLI::App& command);
[[nodiscard]] Action define_run(CLI::App& command);
[[nodiscard]] Action define_list(CLI::App& command);
[[nodiscard]] Action define_bisect(CLI::App& command);
[[nodiscard]] Action define_init(CLI::App& command);
[[nodiscard]] Action define_report(CLI::App& command);
[[nodiscard]] Action define_comment(CLI::App& command);
[[nodiscard]] Action define_history(CLI::App& command);
[[nodiscard]] Action define_doctor(CLI::App& command);
[[nodiscard]] Action define_cache(CLI::App& command);
[[nodiscard]] Action define_completion(CLI::App& command);

}  // namespace rlbench::cli

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::process {

using Environment = std::map<std::string, std::string, std::less<>>;

/// This process's variables.
[[nodiscard]] Environment current_environment();

/// The variables in the output of `env -0`.
[[nodiscard]] Environment parse_environment(std::string_view listing);

/// The value of one variable; empty when it is unset.
[[nodiscard]] std::string variable(std::string_view name,
                                   const Environment& environment = current_environment());

inline constexpr std::string_view shell_program = "bash";

/// The arguments that run a user's script as a workflow's `run` does under `shell: bash`: it ends
/// at the first command that fails, in a pipeline too.
[[nodiscard]] std::vector<std::string> shell_arguments(const std::string& script);

class AccessLog;

struct Command {
  /// The program and its arguments. A program without a slash is looked up in `environment`'s PATH.
  std::vector<std::string> arguments;
  /// The folder to run in; empty for the current one.
  std::filesystem::path directory;
  Environment environment = current_environment();
  /// Commands with equal seeds get the same addresses (layout.hpp). Without one they are random.
  std::optional<std::uint64_t> layout_seed;
  /// Where the paths that its processes use are noted (tracer.hpp). Null leaves them untraced.
  AccessLog* log = nullptr;
};

/// Where `environment` finds the program; empty when it does not.
[[nodiscard]] std::filesystem::path find_program(std::string_view name,
                                                 const Environment& environment);

}  // namespace rlbench::process

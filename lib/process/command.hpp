#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::process {

using Environment = std::map<std::string, std::string, std::less<>>;

/// This process's variables.
[[nodiscard]] Environment current_environment();

/// One of this process's variables; empty when unset.
[[nodiscard]] std::string variable(std::string_view name);

/// `environment` less the variables that hold credentials. Code under measurement gets only this.
[[nodiscard]] Environment without_secrets(Environment environment);

struct Command {
  /// The first is looked up in the PATH of `environment`, unless it holds a slash.
  std::vector<std::string> arguments;
  /// Empty for the current directory.
  std::filesystem::path directory;
  Environment environment = current_environment();
};

/// Where `environment` finds the program; empty when it does not.
[[nodiscard]] std::filesystem::path find_program(std::string_view name,
                                                 const Environment& environment);

}  // namespace rlbench::process

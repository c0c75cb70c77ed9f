#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rlbench::init {

/// One command of a CMake file.
struct CmakeCall {
  /// The command's name, in lower case.
  std::string name;
  /// The arguments without their quotes. Variables are left as they are written.
  std::vector<std::string> arguments;

  bool operator==(const CmakeCall&) const = default;
};

/// All that a file could run, whatever its conditions. What is malformed is passed over.
[[nodiscard]] std::vector<CmakeCall> cmake_calls(std::string_view text);

}  // namespace rlbench::init

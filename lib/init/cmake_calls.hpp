#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rlbench::init {

/// One command of a CMake file.
struct Call {
  /// In lower case.
  std::string name;
  /// Without their quotes. Variables are left as they are written.
  std::vector<std::string> arguments;

  bool operator==(const Call&) const = default;
};

/// All that a file could run, whatever its conditions. What is malformed is passed over.
[[nodiscard]] std::vector<Call> cmake_calls(std::string_view text);

}  // namespace rlbench::init

#pragma once

#include <map>
#include <string>
#include <string_view>

namespace rlbench::init {

/// What `init` needs of a pyproject.toml.
struct PyProject {
  /// It describes a package that can be installed.
  bool is_package = false;
  std::string requires_python;
  /// The requirements of each extra and of each dependency group, as one text.
  std::map<std::string, std::string> extras;
  std::map<std::string, std::string> groups;
};

/// What is malformed says nothing.
[[nodiscard]] PyProject parse_pyproject(std::string_view text);

}  // namespace rlbench::init

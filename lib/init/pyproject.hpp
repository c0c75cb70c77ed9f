#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::init {

/// What `init` needs of a pyproject.toml.
struct PyProject {
  /// It has the table [project], and the table [build-system].
  bool has_project = false;
  bool has_build_system = false;
  /// Whether it is a package, where it tells uv or Poetry so.
  std::optional<bool> is_package;
  /// The patterns of the members of its uv workspace, and of the folders that it leaves out.
  std::vector<std::string> members;
  std::vector<std::string> excluded;
  /// It says which versions of Python it needs.
  bool requires_python = false;
  /// The requirements of each extra and of each dependency group, as one text.
  std::map<std::string, std::string> extras;
  std::map<std::string, std::string> groups;
};

/// Throws an Error that names `path` when the text is malformed.
[[nodiscard]] PyProject parse_pyproject(std::string_view text, const std::string& path);

}  // namespace rlbench::init

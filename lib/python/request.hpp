#pragma once

// In: the words of a suite's `install`, and a revision's checkout. Out: what they ask for there.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace rlbench::python {

/// A folder with a pyproject.toml or a setup.py, and what is wanted of it.
struct WantedProject {
  /// Whether its own dependencies are, and not only its groups.
  bool with_dependencies = false;
  std::vector<std::string> extras;
  std::vector<std::string> groups;
};

struct Request {
  /// The packages and projects that it names itself, as lines of a requirements file.
  std::vector<std::string> requirements;
  /// Its -r, -c and --group, each with its value.
  std::vector<std::pair<std::string, std::string>> options;
  /// The projects of the checkout that it or its files name, by their absolute paths.
  std::map<std::filesystem::path, WantedProject> projects;
  /// The addresses that its files give to --index-url, and to --extra-index-url.
  std::vector<std::string> indexes;
  std::vector<std::string> extra_indexes;
  /// The text of the words, and of the files and projects that they lead to. It serves the report,
  /// and never decides what is installed.
  std::string declarations;
};

/// Throws an Error for a word that `install` does not take.
[[nodiscard]] Request read_request(const std::string& install,
                                   const std::filesystem::path& checkout);

/// The bounds that `declarations` put on each package, such as ">=1.15,<1.17".
[[nodiscard]] std::map<std::string, std::string> bounds_in(const std::string& declarations);

}  // namespace rlbench::python

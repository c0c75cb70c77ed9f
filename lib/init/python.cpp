#include "lib/init/python.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "lib/init/pyproject.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

/// `folder` is empty, or ends with a slash.
PyProject pyproject_of(const Files& files, const std::string& folder = "") {
  const auto file = files.find(folder + "pyproject.toml");
  return file == files.end() ? PyProject() : parse_pyproject(file->second, file->first);
}

/// How well an extra or a dependency group suits benchmarks; 0 for not at all.
int fitness(const std::string& name, const std::string& requirements) {
  if (name.starts_with("bench") || name == "codspeed" || name == "asv") {
    return 6;
  }
  const bool has_plugin =
      requirements.contains("pytest-benchmark") || requirements.contains("pytest-codspeed");
  const bool for_tests = name == "test" || name == "tests" || name == "testing";
  return (has_plugin ? 3 : 0) + (for_tests ? 2 : 0) +
         (name == "dev" && !has_plugin && requirements.contains("pytest") ? 1 : 0);
}

/// The words of `install` for a project, and for the extra or the group that suits best.
std::vector<std::string> project_arguments(const Files& files, const std::string& folder) {
  const auto project = pyproject_of(files, folder);
  // Without a build system, uv installs only a project's dependencies. pip builds it all the same.
  const bool is_package =
      project.is_package.value_or(project.has_build_system || files.contains(folder + "setup.py") ||
                                  (project.has_project && !files.contains(folder + "uv.lock") &&
                                   (folder.empty() || !files.contains("uv.lock"))));
  const auto path = text::trimmed("./" + folder, "/");
  std::vector<std::string> plain;
  if (is_package) {
    plain = {path};
  } else if (project.has_project) {
    plain = {"-r", as_argument(folder + "pyproject.toml")};
  }
  auto best = plain;
  int least_fitness = 1;
  for (const auto& [name, requirements] : project.extras) {
    if (is_package && fitness(name, requirements) >= least_fitness) {
      least_fitness = fitness(name, requirements) + 1;
      best = {fmt::format("{}[{}]", path, name)};
    }
  }
  for (const auto& [name, requirements] : project.groups) {
    if (fitness(name, requirements) >= least_fitness) {
      least_fitness = fitness(name, requirements) + 1;
      best = plain;
      best.insert(
          best.end(),
          {"--group", folder.empty() ? name : fmt::format("{}/pyproject.toml:{}", path, name)});
    }
  }
  return best;
}

/// The folders of the projects that the benchmarks need: the root, and any project that holds them.
/// A workspace whose root is no project needs all its members.
std::set<std::string> project_folders(const Files& files,
                                      const std::vector<std::string>& benchmarks) {
  const auto root = pyproject_of(files);
  const bool root_is_project =
      root.has_project || root.has_build_system || files.contains("setup.py");
  std::set<std::string> folders{""};
  for (const auto& path : std::views::keys(files)) {
    if (!path.ends_with("/pyproject.toml")) {
      continue;
    }
    const auto folder = path.substr(0, path.rfind('/'));
    const auto matches = [&](const std::string& pattern) {
      const auto plain =
          text::trimmed(std::filesystem::path(pattern).lexically_normal().string(), "/");
      return ::fnmatch(plain.c_str(), folder.c_str(), plain.contains("**") ? 0 : FNM_PATHNAME) == 0;
    };
    const bool is_member =
        std::ranges::any_of(root.members, matches) && std::ranges::none_of(root.excluded, matches);
    const bool holds_benchmarks = std::ranges::any_of(
        benchmarks, [&](const std::string& each) { return text::is_within(each, folder); });
    if (root_is_project ? is_member && holds_benchmarks : is_member || holds_benchmarks) {
      folders.insert(folder + '/');
    }
  }
  return folders;
}

}  // namespace

void set_up_python(const Files& files, DetectedConfig& detected) {
  detected.toolchains["actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0"] =
      pyproject_of(files).requires_python ? R"(python-version-file: "pyproject.toml")"
                                          : R"(python-version: "3.x")";
}

void add_python_needs(const Files& files, const std::vector<std::string>& tools,
                      DetectedSuite& suite, DetectedConfig& detected) {
  std::vector<std::string> words;
  for (const auto& folder : project_folders(files, suite.benchmarks)) {
    words.append_range(project_arguments(files, folder));
  }
  std::vector<std::string> lists{"requirements.txt"};
  for (const auto& folder : suite.benchmarks) {
    lists.push_back(folder + "/requirements.txt");
  }
  for (const char* list : {"requirements-test.txt", "test-requirements.txt",
                           "requirements/test.txt", "tests/requirements.txt"}) {
    lists.emplace_back(list);
  }
  for (const auto& list : lists) {
    if (files.contains(list)) {
      words.insert(words.end(), {"-r", as_argument(list)});
    }
  }
  const bool declares_anything = !words.empty() || std::ranges::contains(tools, "-r");
  words.append_range(tools);
  if (declares_anything) {
    suite.install = fmt::to_string(fmt::join(words | std::views::transform(text::shell_word), " "));
    detected.notes.push_back(fmt::format(
        "Each revision gets what `install` names in the suite '{}', on top of your Python's "
        "packages. Delete that line to use only those.",
        suite.name));
  } else if (!suite.run.empty()) {
    detected.notes.push_back(fmt::format("The suite '{}' needs these on PATH's Python: {}.",
                                         suite.name, fmt::join(tools, ", ")));
    words.insert(words.begin(), {"python3", "-m", "pip", "install"});
    detected.installs.push_back(std::move(words));
  }
  set_up_python(files, detected);
}

}  // namespace rlbench::init

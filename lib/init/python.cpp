#include "lib/init/python.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "lib/init/pyproject.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

PyProject pyproject_of(const Files& files) {
  const auto file = files.find("pyproject.toml");
  return file == files.end() ? PyProject() : parse_pyproject(file->second);
}

/// Whether the latest release of Python 3.`minor` meets a clause such as ">=3.9".
bool allows_minor(const std::string& clause, int minor) {
  const auto start = std::min(clause.find_first_of("0123456789"), clause.size());
  const auto relation = clause.substr(0, start);
  const auto parts = text::split(clause.substr(start), '.');
  if (parts.size() < 2 || parts[0] != "3" || parts[1] == "*") {
    return true;
  }
  const int named = text::to_number<int>(parts[1]).value_or(0);
  if (relation == "==" || (relation == "~=" && parts.size() > 2)) {
    return minor == named;
  }
  if (relation == "!=") {
    return minor != named || parts.back() != "*";
  }
  return relation.starts_with('<') ? minor < named : minor >= named;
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

/// The arguments of pip for the project, and for the extra or the group that suits best.
std::vector<std::string> project_arguments(const Files& files) {
  int least_fitness = 1;
  const auto project = pyproject_of(files);
  const bool is_package = project.is_package || files.contains("setup.py");
  std::vector<std::string> best(is_package ? 1 : 0, ".");
  for (const auto& [name, requirements] : project.extras) {
    if (is_package && fitness(name, requirements) >= least_fitness) {
      least_fitness = fitness(name, requirements) + 1;
      best = {fmt::format(".[{}]", name)};
    }
  }
  for (const auto& [name, requirements] : project.groups) {
    if (fitness(name, requirements) >= least_fitness) {
      least_fitness = fitness(name, requirements) + 1;
      best.assign(is_package ? 1 : 0, ".");
      best.insert(best.end(), {"--group", name});
    }
  }
  return best;
}

}  // namespace

std::string python_version_for(std::string_view requires_python) {
  const auto clauses = text::split(text::replaced(requires_python, " ", ""), ',');
  for (const int minor : {13, 14, 12, 11, 10, 9, 8, 15}) {
    if (std::ranges::all_of(clauses, [&](const auto& each) { return allows_minor(each, minor); })) {
      return fmt::format("3.{}", minor);
    }
  }
  return "3.x";
}

void set_up_python(const Files& files, DetectedConfig& detected) {
  detected.toolchains.try_emplace(
      "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0", "python-version",
      python_version_for(pyproject_of(files).requires_python));
}

void add_python_needs(const Files& files, const std::vector<std::string>& tools,
                      DetectedSuite& suite, DetectedConfig& detected) {
  auto words = project_arguments(files);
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
  const bool declares_anything = !words.empty();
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
  }
  words.insert(words.begin(), {"python3", "-m", "pip", "install"});
  detected.installs.push_back(std::move(words));
  set_up_python(files, detected);
}

}  // namespace rlbench::init

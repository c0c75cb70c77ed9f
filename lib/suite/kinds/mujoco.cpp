// kind = "mujoco": each MJCF file of `models`, stepped under random controls by
// python/rlbench_python/mjcf.py.

#include <algorithm>

#include "lib/suite/detection/python.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/suite/python_suite.hpp"

namespace rlbench::suite {
namespace {

void check_mujoco(const config::SuiteConfig& config, const std::string& where) {
  if (!config.own.contains("models")) {
    throw Error(where + ": this [[suite]] has no 'models'",
                R"(name its MJCF files, as in models = ["robots/*.xml"])");
  }
}

std::unique_ptr<Suite> open_mujoco(const config::SuiteConfig& config, const BuildContext& build) {
  if (!config.own.contains("models")) {
    throw CannotRun("the kind 'mujoco' needs `models`", "write its suite in an rlbench.toml");
  }
  std::vector<std::string> arguments{"-m", "rlbench_python.mjcf"};
  arguments.append_range(config.own.at("models"));
  return python_suite(
      {.command = with_arguments(build.shell_command(config.run), arguments),
       .name = "Python",
       .if_silent = "`run` must be a Python",
       .if_missing = "leave `run` out, or let it be a Python that has mujoco",
       .otherwise = "for a mujoco suite, `run` is the Python to use, such as .venv/bin/python"});
}

/// The models are the files that no other includes. Beside other suites they are only assets.
void detect_mujoco(const Files& files, DetectedConfig& detected) {
  const config::Pattern include(R"(<include\s+file\s*=\s*["']([^"']+))", "rlbench");
  std::vector<std::string> models;
  std::set<std::string> included;
  for (const auto& [path, content] : files) {
    if (!path.ends_with(".xml") || !content.contains("</mujoco>")) {
      continue;
    }
    if (content.contains("<body") || content.contains("<include")) {
      models.push_back(path);
    }
    for (auto at = content.find("<include"); at != std::string::npos;
         at = content.find("<include", at + 1)) {
      const auto found = include.captures_in(content.substr(at, content.find('>', at) - at));
      included.insert(
          (std::filesystem::path(path).parent_path() / found.value_or(config::Captures()).value)
              .lexically_normal());
    }
  }
  std::erase_if(models, [&](const auto& model) { return included.contains(model); });
  if (!models.empty() && detected.suites.empty()) {
    detected.suites.push_back({.name = "models", .kind = "mujoco", .lists = {{"models", models}}});
    set_up_python(files, detected);
  }
}

}  // namespace

const Kind mujoco_kind{.name = "mujoco",
                       .keys = {.paths = "models",
                                .default_run = "python3",
                                .default_install = "mujoco",
                                .check = check_mujoco},
                       .open = open_mujoco,
                       .detect = detect_mujoco};

}  // namespace rlbench::suite

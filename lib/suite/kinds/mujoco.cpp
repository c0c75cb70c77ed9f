// kind = "mujoco": each MJCF file of `models`, stepped under random controls by
// python/rlbench_python/mjcf.py.

#include <algorithm>

#include "lib/python/python_suite.hpp"
#include "lib/suite/kinds/table.hpp"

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
  return python::python_suite(
      {.command = with_arguments(build.shell_command(config.run), arguments),
       .name = "Python",
       .if_silent = "`run` must be a Python",
       .if_missing = "leave `run` out, or let it be a Python that has mujoco",
       .otherwise = "for a mujoco suite, `run` is the Python to use, such as .venv/bin/python"});
}

}  // namespace

const Kind mujoco_kind{.name = "mujoco",
                       .keys = {.paths = "models",
                                .default_run = "python3",
                                .default_install = "mujoco",
                                .check = check_mujoco},
                       .open = open_mujoco};

}  // namespace rlbench::suite

// kind = "mujoco": each MJCF file of `models`, stepped under random controls by
// mjcf.py, in lib/python/worker/.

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
  return python::simulator_suite(config, build, "mjcf", "models");
}

}  // namespace

const Kind mujoco_kind{.name = "mujoco",
                       .keys = {.paths = "models",
                                .default_run = "python3",
                                .default_install = "mujoco",
                                .check = check_mujoco},
                       .open = open_mujoco};

}  // namespace rlbench::suite

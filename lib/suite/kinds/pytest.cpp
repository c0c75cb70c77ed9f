// kind = "pytest": the benchmarks of pytest-benchmark and pytest-codspeed. The plugin in
// lib/python/worker/ makes the user's pytest a worker.

#include <utility>

#include "lib/python/pytest_command.hpp"
#include "lib/python/python_suite.hpp"
#include "lib/python/user_python.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

std::unique_ptr<Suite> open_pytest(const config::SuiteConfig& config, const BuildContext& build) {
  const auto& work_tree = build.work_tree;
  auto command = build.shell_command(
      python::adapt_script(config.run, {.checkout = build.checkout, .work_tree = work_tree}));
  auto& environment = command.environment;
  const auto prepend = [&](const char* name, const std::string& value, char separator) {
    auto& list = environment[name];
    list = list.empty() ? value : value + separator + list;
  };

  prepend("PYTEST_PLUGINS", "rlbench_python.plugin", ',');
  // tox gives its commands only the variables that it is told to.
  prepend("TOX_OVERRIDE", "testenv.pass_env+=PYTHONPATH,PYTEST_PLUGINS,RLBENCH_*", ';');
  // The user may not have activated the project's environment.
  if (!config.environment && config.install.empty()) {
    environment = python::with_user_environment(environment, work_tree);
  }
  return python::python_suite(
      {.command = std::move(command),
       .name = "pytest command",
       .if_silent = "`run` must start pytest, with PYTEST_PLUGINS and the RLBENCH_ variables, and "
                    "a test must not end its process",
       .if_missing = "activate an environment that has pytest and pytest-benchmark or "
                     "pytest-codspeed, or name them in the suite's `install`",
       .otherwise = "`run` must be a pytest command that works in a fresh checkout, which lacks "
                    "the files that git ignores; `build` can make those"});
}

}  // namespace

const Kind pytest_kind{
    .name = "pytest", .open = open_pytest, .benchmark_paths = python::pytest_paths};

}  // namespace rlbench::suite

// The adapter for the kinds whose worker is one of the modules in worker/.

#pragma once

#include <memory>
#include <string>

#include "lib/config/config.hpp"
#include "lib/suite/build_context.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::python {

struct PythonWorker {
  process::Command command;
  /// What errors call the command, such as "pytest command".
  std::string name;
  /// The likely cause when it exits with 0 and no answer.
  std::string if_silent;
  /// The next step when a program or a package is missing, and when anything else is wrong.
  std::string if_missing;
  std::string otherwise;
};

[[nodiscard]] std::unique_ptr<suite::Suite> python_suite(PythonWorker worker);

/// For a kind whose `run` is a Python that has the package of the kind's name. It runs `module`,
/// of rlbench_python, on the values of the suite's `key`.
[[nodiscard]] std::unique_ptr<suite::Suite> simulator_suite(const config::SuiteConfig& config,
                                                            const suite::BuildContext& build,
                                                            const std::string& module,
                                                            const std::string& key);

}  // namespace rlbench::python

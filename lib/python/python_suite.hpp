// The adapter for the kinds whose worker is one of the modules in worker/.

#pragma once

#include <memory>
#include <string>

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

}  // namespace rlbench::python

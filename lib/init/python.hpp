// For `rlbench init`: what a Python project says that it needs.

#pragma once

#include <string>
#include <vector>

#include "lib/init/scan.hpp"

namespace rlbench::init {

/// Has the workflow set Python up.
void set_up_python(const Files& files, DetectedConfig& detected);

/// Gives `suite` its `install`: the projects, their dependencies for tests or benchmarks, and the
/// words `tools`. Where the project declares nothing, the workflow installs the tools.
void add_python_needs(const Files& files, const std::vector<std::string>& tools,
                      DetectedSuite& suite, DetectedConfig& detected);

}  // namespace rlbench::init

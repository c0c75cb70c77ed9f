#pragma once

#include <string>
#include <vector>

#include "lib/init/survey.hpp"

namespace rlbench::init {

/// A [[suite]] to be written.
struct Suite {
  std::string name;
  std::string kind;
  std::string build;
  std::string run;
  std::vector<std::string> benchmarks;
};

/// What suits a project.
struct Proposal {
  std::vector<Suite> suites;
  /// Whether the workflow needs Python.
  bool python = false;
  /// The commands, as words, with which the workflow installs what the suites need.
  std::vector<std::vector<std::string>> installs;
  /// What the user has to know or do.
  std::vector<std::string> notes;
};

/// Adds one suite for all the tests that use pytest-benchmark's fixture, if there are any.
void propose_pytest(const Files& files, Proposal& proposal);

/// Adds a suite for each CMake program that uses Google Benchmark or rlbench's harness.
void propose_cmake(const Files& files, Proposal& proposal);

}  // namespace rlbench::init

#pragma once

// In: a project's files. Out: the suites that it has, and what a workflow needs to run them.

#include "lib/init/cmake_query.hpp"
#include "lib/init/scan.hpp"

namespace rlbench::init {

/// `ask` is called only for programs that the CMake files do not name in plain words.
[[nodiscard]] DetectedConfig detect(const Files& files, const AskCmake& ask = {});

/// Each adds the project's suites of one kind.
void detect_pytest(const Files& files, DetectedConfig& detected);
void detect_asv(const Files& files, DetectedConfig& detected);
void detect_go(const Files& files, DetectedConfig& detected);
void detect_gymnasium(const Files& files, DetectedConfig& detected);
void detect_mujoco(const Files& files, DetectedConfig& detected);

/// Adds a suite for each CMake program that uses Google Benchmark, Catch2's benchmarks or the
/// harness.
void detect_cmake(const Files& files, const AskCmake& ask, DetectedConfig& detected);

/// Offers a suite for a script that prints its steps per second.
void detect_training(const Files& files, DetectedConfig& detected);

}  // namespace rlbench::init

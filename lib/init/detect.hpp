#pragma once

// In: a project's files. Out: the suites that it has, and what a workflow needs to run them.

#include "lib/init/scan.hpp"

namespace rlbench::init {

[[nodiscard]] DetectedConfig detect(const Files& files);

/// Each adds the project's suites of one kind.
void detect_pytest(const Files& files, DetectedConfig& detected);
void detect_asv(const Files& files, DetectedConfig& detected);
void detect_go(const Files& files, DetectedConfig& detected);
void detect_google(const Files& files, DetectedConfig& detected);
void detect_catch2(const Files& files, DetectedConfig& detected);
void detect_native(const Files& files, DetectedConfig& detected);
void detect_gymnasium(const Files& files, DetectedConfig& detected);
void detect_mujoco(const Files& files, DetectedConfig& detected);

/// Offers a suite for a script that prints its steps per second.
void detect_training(const Files& files, DetectedConfig& detected);

}  // namespace rlbench::init

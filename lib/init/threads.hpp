#pragma once

#include "lib/init/scan.hpp"

namespace rlbench::init {

/// Gives the detected suites the count that the project's asv settings, or else its workflows for
/// benchmarks, give those variables. Where they give several counts, it only adds a note.
void detect_threads(const Files& files, DetectedConfig& detected);

}  // namespace rlbench::init

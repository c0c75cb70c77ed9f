#pragma once

// The sizes of libraries' thread pools, which a suite's `threads` sets.

#include <array>

#include "lib/suite/detection/scan.hpp"

namespace rlbench::suite {

/// The variables from which numerical libraries take the size of their pools.
inline constexpr std::array thread_variables{"OMP_NUM_THREADS",   "OPENBLAS_NUM_THREADS",
                                             "MKL_NUM_THREADS",   "BLIS_NUM_THREADS",
                                             "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS"};

/// Gives the detected suites the count that the project's asv settings, or else its workflows for
/// benchmarks, give those variables. Where they give several counts, it only adds a note.
void detect_threads(const Files& files, DetectedConfig& detected);

}  // namespace rlbench::suite

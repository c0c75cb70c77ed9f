#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/gpu_check/checks.hpp"

namespace rlbench::gpu_check {

/// A kernel, and what it was timed beside.
struct Timing {
  std::string kernel;
  double seconds = 0;
  std::string baseline;
  double baseline_seconds = 0;
  /// The least that baseline_seconds / seconds should be.
  std::optional<double> target;
};

[[nodiscard]] std::vector<Timing> time_kernels(Scale scale);

}  // namespace rlbench::gpu_check

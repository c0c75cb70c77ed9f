#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/gpu_check/checks.hpp"

namespace rlbench::gpu_check {

/// The times of a kernel and of the baseline that it is compared with.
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

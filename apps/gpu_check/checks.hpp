#pragma once

// Each check runs kernels on seeded cases, and throws at the first result that differs from the
// reference. It returns the number of cases.

#include <cstdint>

namespace rlbench::gpu_check {

enum class Scale : std::uint8_t {
  /// The quick scale is small enough for the emulator, yet it reaches every branch of every kernel.
  quick,
  full,
};

int check_trees(Scale scale);
int check_estimators(Scale scale);
int check_rows(Scale scale);

}  // namespace rlbench::gpu_check

#include <catch2/catch_test_macros.hpp>

#include "lib/devices/probe.hpp"

namespace rlbench::devices {

TEST_CASE("a driver that is missing, or is something else, is told apart and named") {
  CHECK(probe_gpus("libabsent.so").error().contains("libabsent.so was not found"));
  CHECK(probe_gpus("libm.so.6").error().contains("not a CUDA driver"));
  CHECK(probe_renderer("libabsent.so").error().contains("libabsent.so was not found"));
  CHECK(probe_renderer("libm.so.6").error().contains("not EGL"));
}

}  // namespace rlbench::devices

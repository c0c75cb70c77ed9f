#pragma once

// What the machine's drivers offer, asked through dlopen so that rlbench starts without them.

#include <expected>
#include <string>
#include <vector>

namespace rlbench::devices {

struct Gpus {
  /// The names of the cards that CUDA_VISIBLE_DEVICES leaves, by ordinal.
  std::vector<std::string> names;
  /// The driver's version, such as "580.65.06 for CUDA 13.0".
  std::string driver;
};

/// At least one GPU, or why there is none.
[[nodiscard]] std::expected<Gpus, std::string> probe_gpus(const char* library = "libcuda.so.1");

/// As probe_gpus, in a copy of this program. A driver that is loaded starts threads, and the tool
/// has to stay on one.
[[nodiscard]] std::expected<Gpus, std::string> probe_gpus_in_child();

/// What that copy, `rlbench doctor --gpus`, prints.
[[nodiscard]] std::string describe_gpus();

/// Who provides rendering without a display, or why nobody does.
[[nodiscard]] std::expected<std::string, std::string> probe_renderer(
    const char* library = "libEGL.so.1");

}  // namespace rlbench::devices

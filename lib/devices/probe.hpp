#pragma once

// What the machine's drivers offer, asked through dlopen so that rlbench starts without them.

#include <expected>
#include <string>
#include <vector>

namespace rlbench::devices {

/// The names of the visible CUDA devices, or why there are none.
[[nodiscard]] std::expected<std::vector<std::string>, std::string> probe_gpus(
    const char* library = "libcuda.so.1");

/// Who provides rendering without a display, or why nobody does.
[[nodiscard]] std::expected<std::string, std::string> probe_renderer(
    const char* library = "libEGL.so.1");

}  // namespace rlbench::devices

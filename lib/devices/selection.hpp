#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <vector>

namespace rlbench::devices {

/// The driver is a benchmark's own loop; workers are the threads that collect for it.
enum class Role : std::uint8_t { driver, worker };

/// The GPUs asked for: finite counts, 0 or more. A fraction takes a whole GPU, with no memory cap.
struct GpuRequest {
  double num_gpus = 0;
  double num_gpus_per_worker = 0;
  bool fake_gpus = false;
  bool local = false;
};

struct RoleDevices {
  /// The role's devices, primary first. "cuda:N" counts the visible GPUs; a fake GPU is "cpu".
  std::vector<std::string> devices;
  std::optional<std::string> warning;
};

/// The devices of one role, or the flag that asks for more than the `visible` GPUs.
[[nodiscard]] std::expected<RoleDevices, std::string> select(const GpuRequest& request, Role role,
                                                             std::size_t visible);

}  // namespace rlbench::devices

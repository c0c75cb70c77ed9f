#include "lib/devices/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rlbench::devices {

std::expected<RoleDevices, std::string> select(const GpuRequest& request, Role role,
                                               std::size_t visible) {
  const bool is_driver = role == Role::driver;
  const double wanted = is_driver ? request.num_gpus : request.num_gpus_per_worker;
  const auto count = static_cast<std::size_t>(std::ceil(wanted));
  const auto flag = fmt::format("--num-gpus{} {:g}", is_driver ? "" : "-per-worker", wanted);
  if (request.fake_gpus) {
    return RoleDevices{.devices = std::vector<std::string>(std::max<std::size_t>(count, 1), "cpu")};
  }
  if (count == 0) {
    return RoleDevices{.devices = {"cpu"}};
  }
  if (request.local) {
    return RoleDevices{
        .devices = {"cpu"},
        .warning = fmt::format("--local runs on the CPU, so {} has no effect", flag)};
  }
  if (visible < count) {
    return std::unexpected(flag);
  }
  RoleDevices selection;
  for (std::size_t ordinal = 0; ordinal < count; ++ordinal) {
    selection.devices.push_back(fmt::format("cuda:{}", ordinal));
  }
  return selection;
}

}  // namespace rlbench::devices

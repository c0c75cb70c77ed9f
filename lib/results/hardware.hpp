#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>

namespace rlbench::results {

/// What a result records of its device, besides "cpu" or "cuda".
struct Hardware {
  std::optional<std::string> gpu;
  std::optional<std::string> driver;
  /// Nothing in the usual case of one device.
  std::optional<std::string> placement;
};

/// By their keys in every stored format.
inline constexpr std::array hardware_fields{std::pair{"gpu", &Hardware::gpu},
                                            std::pair{"gpu_driver", &Hardware::driver},
                                            std::pair{"device_placement", &Hardware::placement}};

}  // namespace rlbench::results

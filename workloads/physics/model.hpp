#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

namespace rlbench::physics {

using Model = std::unique_ptr<mjModel, void (*)(mjModel*)>;

/// Whether to load the sky. It has no bearing on the physics, and its 11 MB texture is most of the
/// time to load.
enum class Sky : std::uint8_t { omitted, kept };

/// Loads a model that comes with the library: dm_control's "cheetah", "walker", "humanoid" or
/// "cartpole", or one of Gymnasium's, such as "gymnasium/hopper".
[[nodiscard]] Model load_model(std::string_view name, Sky sky = Sky::omitted);

/// Loads an MJCF file, with its includes and assets.
[[nodiscard]] Model load_model_file(const std::filesystem::path& file);

}  // namespace rlbench::physics

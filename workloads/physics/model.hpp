#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <memory>
#include <string_view>

namespace rlbench::physics {

using Model = std::unique_ptr<mjModel, void (*)(mjModel*)>;

/// The sky has no bearing on the physics, and its 11 MB texture is most of the time to load.
enum class Sky : std::uint8_t { omitted, kept };

/// `name` is one of dm_control's: "cheetah", "walker", "humanoid" or "cartpole".
[[nodiscard]] Model load_model(std::string_view name, Sky sky = Sky::omitted);

}  // namespace rlbench::physics

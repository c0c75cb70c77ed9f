#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <memory>
#include <string_view>

namespace rlbench::physics {

using Model = std::unique_ptr<mjModel, void (*)(mjModel*)>;

/// Whether to load the sky. It has no bearing on the physics, and its 11 MB texture is most of the
/// time to load.
enum class Sky : std::uint8_t { omitted, kept };

/// How MuJoCo finds the geoms that touch. Where only a few pairs can touch, a list of them is
/// quicker than a search, and gives the same contacts in the same order.
enum class Pairs : std::uint8_t { searched, listed_if_few };

/// Loads one of dm_control's models: "cheetah", "walker", "humanoid" or "cartpole".
[[nodiscard]] Model load_model(std::string_view name, Sky sky = Sky::omitted,
                               Pairs pairs = Pairs::searched);

}  // namespace rlbench::physics

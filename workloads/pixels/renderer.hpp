#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "workloads/physics/model.hpp"
#include "workloads/pixels/gl_context.hpp"

namespace rlbench::pixels {

struct View {
  int height = 240;
  int width = 320;
  int camera = 0;  ///< The index of one of the model's cameras.
  Device device = Device::any;
};

/// Draws the states of one model. It is called by one thread at a time, not always the same one.
class Renderer {
 public:
  Renderer(std::string_view model, const View& view);
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  Renderer(Renderer&&) = delete;
  Renderer& operator=(Renderer&&) = delete;
  ~Renderer();

  /// Fills `rgb`, which is [height, width, 3], with the top row first. The state does not change.
  void render(mjData& state, std::span<std::uint8_t> rgb);

 private:
  void release() noexcept;

  View view_;
  physics::Model model_;
  GlContext gl_;
  mjvScene scene_{};
  mjrContext resources_{};
};

}  // namespace rlbench::pixels

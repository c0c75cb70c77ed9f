#include "workloads/pixels/renderer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <mutex>

#include "lib/error/error.hpp"
#include "workloads/physics/error_scope.hpp"

namespace rlbench::pixels {
namespace {

constexpr int most_geoms = 1000;  // As in dm_control. The humanoid has 20.

void flip(std::span<std::uint8_t> image, std::size_t rows) {
  const std::size_t row = image.size() / rows;
  for (std::size_t top = 0; top < rows / 2; ++top) {
    std::ranges::swap_ranges(image.subspan(top * row, row),
                             image.subspan((rows - 1 - top) * row, row));
  }
}

}  // namespace

Renderer::Renderer(std::string_view model, const View& view)
    : view_(view), model_(physics::load_model(model, physics::Sky::kept)), gl_(view.device) {
  if (view.height < 1 || view.width < 1) {
    throw Error(fmt::format("an image cannot have {} rows of {} pixels", view.height, view.width),
                "ask for at least 1 of each");
  }
  if (view.camera < 0 || view.camera >= model_->ncam) {
    throw Error(fmt::format("the model '{}' has no camera {}", model, view.camera),
                fmt::format("choose one from 0 to {}", model_->ncam - 1));
  }
  model_->vis.global.offheight = view.height;
  model_->vis.global.offwidth = view.width;

  // MuJoCo looks up OpenGL's functions, into globals, when it makes its first context.
  static std::mutex loading;
  const std::scoped_lock lock(loading);
  const physics::ErrorScope scope;
  try {
    const GlContext::CurrentScope current(gl_);
    mjv_makeScene(model_.get(), &scene_, most_geoms);
    mjr_makeContext(model_.get(), &resources_, mjFONTSCALE_50);
    mjr_setBuffer(mjFB_OFFSCREEN, &resources_);
  } catch (...) {
    release();
    throw;
  }
}

Renderer::~Renderer() { release(); }

void Renderer::release() noexcept {
  mjv_freeScene(&scene_);
  try {
    const GlContext::CurrentScope current(gl_);
    mjr_freeContext(&resources_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what is in a lost context goes with it.
  }
}

void Renderer::render(mjData& state, std::span<std::uint8_t> rgb) {
  const auto rows = static_cast<std::size_t>(view_.height);
  if (const std::size_t size = rows * static_cast<std::size_t>(view_.width) * 3;
      rgb.size() != size) {
    throw Error(fmt::format("an image does not fit {} bytes", rgb.size()),
                fmt::format("give {}", size));
  }
  mjvOption options;
  mjv_defaultOption(&options);
  mjvCamera camera;
  mjv_defaultCamera(&camera);
  camera.type = mjCAMERA_FIXED;
  camera.fixedcamid = view_.camera;
  const mjrRect area{.left = 0, .bottom = 0, .width = view_.width, .height = view_.height};

  const physics::ErrorScope scope;
  const GlContext::CurrentScope current(gl_);
  mjv_updateScene(model_.get(), &state, &options, nullptr, &camera, mjCAT_ALL, &scene_);
  mjr_render(area, &scene_, &resources_);
  mjr_readPixels(rgb.data(), nullptr, area, &resources_);
  flip(rgb, rows);
}

}  // namespace rlbench::pixels

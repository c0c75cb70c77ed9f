#pragma once

// Pixel observations. A control task and a `View` go in. An environment comes out whose
// observations include an image of the task, drawn through EGL without a display.

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "workloads/envs/control_env.hpp"
#include "workloads/pixels/renderer.hpp"

namespace rlbench::pixels {

/// Adds the uint8 observation "pixels", [height, width, 3], drawn after every reset and step.
/// It draws the task's state with the model as shipped, whatever was changed in the task's copy.
class PixelEnv final : public envs::Env {
 public:
  explicit PixelEnv(std::unique_ptr<envs::ControlEnv> task, const View& view = {});

  [[nodiscard]] const envs::Spec& spec() const override { return spec_; }
  void seed(std::uint64_t seed) override { task_->seed(seed); }
  void reset() override;
  envs::Outcome step(std::span<const double> action) override;
  void observe(envs::Observation out) const override;

 private:
  std::unique_ptr<envs::ControlEnv> task_;
  Renderer renderer_;
  envs::Spec spec_;
  std::vector<std::uint8_t> image_;  // A state is observed twice, but drawn once.
};

}  // namespace rlbench::pixels

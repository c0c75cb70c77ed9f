#include "workloads/pixels/pixel_env.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::pixels {
namespace {

std::unique_ptr<envs::ControlEnv> checked(std::unique_ptr<envs::ControlEnv> task) {
  if (!task) {
    throw Error("PixelEnv has no task", "pass the one that it should draw");
  }
  return task;
}

}  // namespace

PixelEnv::PixelEnv(std::unique_ptr<envs::ControlEnv> task, const View& view)
    : task_(checked(std::move(task))),
      renderer_(task_->physics().name(), view),
      spec_(task_->spec()),
      image_(static_cast<std::size_t>(view.height) * static_cast<std::size_t>(view.width) * 3) {
  spec_.observations.push_back(
      {.key = "pixels", .dtype = Dtype::uint8, .shape = {view.height, view.width, 3}});
}

void PixelEnv::reset() {
  (*task_).reset();
  renderer_.render(task_->physics().data(), image_);
}

envs::Outcome PixelEnv::step(std::span<const double> action) {
  const envs::Outcome outcome = task_->step(action);
  renderer_.render(task_->physics().data(), image_);
  return outcome;
}

void PixelEnv::observe(envs::Observation out) const {
  task_->observe(out);
  std::ranges::copy(image_, out.field<std::uint8_t>(spec_.observations.size() - 1).begin());
}

}  // namespace rlbench::pixels

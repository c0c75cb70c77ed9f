#include "workloads/kernels/estimator.hpp"

#include <stdexcept>
#include <string>

#include "workloads/kernels/scan_kernels.hpp"

namespace rlbench::kernels {

template <typename Value>
void Estimator<Value>::gae(const Transitions<Value>& batch, Span<Value> advantages,
                           Span<Value> targets) {
  expect_size("values", batch.values.size(), batch.rewards.size());
  expect_size("advantages", advantages.size(), batch.rewards.size());
  expect_size("targets", targets.size(), batch.rewards.size());
  scan(batch, advantages.data(), targets.data());
}

template <typename Value>
void Estimator<Value>::td_lambda(const Transitions<Value>& batch, Span<Value> returns) {
  expect_size("returns", returns.size(), batch.rewards.size());
  auto without_values = batch;
  without_values.values = {};
  scan(without_values, returns.data(), nullptr);
}

template <typename Value>
void Estimator<Value>::scan(const Transitions<Value>& batch, Value* estimates, Value* targets) {
  using Frames = Recurrence<Value>;
  const std::int64_t count = batch.rewards.size();
  expect_size("next_values", batch.next_values.size(), count);
  expect_size("done", batch.done.size(), count);
  expect_size("terminated", batch.terminated.size(), count);
  if (batch.steps < 0 || (batch.steps > 0 && count % batch.steps != 0)) {
    throw std::invalid_argument(std::to_string(count) + " frames are not whole rows of " +
                                std::to_string(batch.steps) + " steps");
  }
  const auto packs = [](const auto*... arrays) {
    return (is_aligned(arrays, sizeof(*arrays) * Frames::group_frames) && ...);
  };
  const Frames frames{
      .rewards = batch.rewards.data(),
      .values = batch.values.data(),
      .next_values = batch.next_values.data(),
      .done = batch.done.data(),
      .terminated = batch.terminated.data(),
      .frames = count,
      .steps = batch.steps > 0 ? batch.steps : count,
      .gamma = gamma_,
      .lambda = lambda_,
      .aligned = packs(batch.rewards.data(), batch.values.data(), batch.next_values.data(),
                       batch.done.data(), batch.terminated.data(), estimates, targets)};
  const std::int64_t tiles = divide_up(count, Frames::tile_frames);
  Value* carries = nullptr;
  if (tiles > 1 && gamma_ * lambda_ != 0) {
    tile_maps_.reserve(tiles);
    carries_.reserve(tiles);
    carries = carries_.span().data();
    auto* tile_maps = tile_maps_.span().data();
    launch(SummariseTiles<Value>{.frames = frames, .tile_maps = tile_maps}, tiles);
    launch(CarryAcrossTiles<Value>{.tile_maps = tile_maps, .carries = carries, .tiles = tiles}, 1);
  }
  launch(
      FinishTiles<Value>{
          .frames = frames, .carries = carries, .estimates = estimates, .targets = targets},
      tiles);
}

template class Estimator<float>;
template class Estimator<double>;

}  // namespace rlbench::kernels

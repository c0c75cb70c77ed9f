#include "workloads/benchmarks/on_gpu.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "workloads/benchmarks/digest.hpp"
#include "workloads/kernels/estimator.hpp"
#include "workloads/kernels/trees.hpp"
#include "workloads/replay/buffer.hpp"
#include "workloads/trajectories/keys.hpp"
#include "workloads/trajectories/layout.hpp"
#include "workloads/transfer/device_record.hpp"

namespace rlbench::benchmarks::gpu {
namespace {

using kernels::Buffer;
using transfer::DeviceRecord;

constexpr std::nullptr_t default_stream = nullptr;

template <typename Value>
std::uint64_t digest_on_device(const Buffer<Value>& buffer, std::uint64_t previous = 0) {
  const auto values = kernels::download(buffer.span());
  return digest(std::as_bytes(std::span(values)), previous);
}

kernels::PriorityTransform<float> transform_of(const replay::Prioritization& settings) {
  return {.alpha = static_cast<float>(settings.alpha),
          .epsilon = static_cast<float>(settings.epsilon)};
}

kernels::Trees<float> trees_of(const Priorities& priorities) {
  std::vector<std::int64_t> slots(priorities.values.size());
  std::ranges::iota(slots, 0);
  kernels::Trees<float> trees(std::ssize(slots));
  trees.update(Buffer<std::int64_t>(slots).span(), Buffer<float>(priorities.values).span(),
               transform_of(priorities.settings));
  return trees;
}

}  // namespace

void measure_samples(State& state, const Record& frames, std::unique_ptr<replay::Sampler> sampler,
                     std::int64_t count) {
  // The sampler's buffer keeps only what says where episodes end.
  using trajectories::ids_key;
  const Record ends(frames.shape(), {{.key = ids_key, .dtype = Dtype::int64}});
  if (frames.contains(ids_key)) {
    std::ranges::copy(frames.bytes(ids_key), ends.bytes(ids_key).begin());
  } else {
    std::ranges::fill(ends.values<std::int64_t>(ids_key), 0);
  }
  replay::Buffer slots(replay::Storage::tensors(frames.frames()), std::move(sampler));
  slots.extend(ends);
  DeviceRecord storage;
  storage.upload(frames.without(ids_key));
  DeviceRecord chosen;
  DeviceRecord sample;
  const auto draw = [&] {
    chosen.upload(slots.sample(count));
    sample.gather(storage, chosen.values<std::int64_t>("index"));
  };
  state.set_digest([&] {
    slots.seed(state.seed());
    draw();
    return digest_of(sample.download());
  });
  state.measure(draw);
}

void measure_draws(State& state, const Priorities& priorities, const Record& frames,
                   std::int64_t count) {
  const auto trees = trees_of(priorities);
  const Buffer<std::int64_t> indices(count);
  const Buffer<float> weights(count);
  DeviceRecord storage;
  storage.upload(frames);
  DeviceRecord sample;
  const auto draw = [&](std::uint64_t seed) {
    trees.sample(seed, static_cast<float>(priorities.settings.beta), indices.span(),
                 weights.span());
    sample.gather(storage, indices.span());
  };
  state.set_digest([&] {
    draw(state.seed());
    return digest_on_device(weights, digest_on_device(indices, digest_of(sample.download())));
  });
  state.time_with_events(default_stream);
  state.measure([&, seed = state.seed()] mutable { draw(seed++); });
}

void measure_updates(State& state, const Priorities& priorities,
                     std::span<const std::int64_t> indices, std::span<const float> values) {
  auto trees = trees_of(priorities);
  const Buffer<std::int64_t> slots(indices);
  const Buffer<float> updates(values);
  state.set_digest([&] {
    const auto nodes = kernels::download(trees.nodes());
    return digest(std::as_bytes(std::span(nodes)));
  });
  state.time_with_events(default_stream);
  state.measure(
      [&] { trees.update(slots.span(), updates.span(), transform_of(priorities.settings)); });
}

void measure_estimates(State& state, const value::Steps<float>& steps, std::string_view estimator,
                       const value::Discount& discount) {
  const Buffer<float> rewards(steps.rewards);
  const Buffer<float> values(steps.values);
  const Buffer<float> next_values(steps.next_values);
  const Buffer<bool> done(steps.done);
  const kernels::Transitions<float> batch{.rewards = rewards.span(),
                                          .values = values.span(),
                                          .next_values = next_values.span(),
                                          .done = done.span(),
                                          .terminated = done.span(),
                                          .steps = static_cast<std::int64_t>(steps.extents.steps)};
  const Buffer<float> targets(rewards.size());
  kernels::Estimator<float> scan(static_cast<float>(discount.gamma),
                                 estimator == "td0" ? 0 : static_cast<float>(discount.lambda));
  state.set_digest([&] { return digest_on_device(targets); });
  state.time_with_events(default_stream);
  if (estimator == "gae") {
    const Buffer<float> advantages(rewards.size());
    state.measure([&] { scan.gae(batch, advantages.span(), targets.span()); });
  } else {
    state.measure([&] { scan.td_lambda(batch, targets.span()); });
  }
}

void measure_padding(State& state, const Record& cat) {
  const kernels::Episodes episodes(trajectories::episode_offsets(cat));
  DeviceRecord unpadded;
  unpadded.upload(cat);
  DeviceRecord padded;
  state.set_digest([&] { return digest_of(padded.download()); });
  state.time_with_events(default_stream);
  state.measure([&] { padded.pad(unpadded, episodes); });
}

}  // namespace rlbench::benchmarks::gpu

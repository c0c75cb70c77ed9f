#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <rlbench/harness.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "workloads/benchmarks/device_uploader.hpp"
#include "workloads/benchmarks/digest.hpp"
#include "workloads/benchmarks/on_gpu.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/replay/buffer.hpp"
#include "workloads/replay/priorities.hpp"
#include "workloads/replay/prioritized_sampler.hpp"
#include "workloads/replay/slice_sampler.hpp"
#include "workloads/replay/uniform_sampler.hpp"

namespace rlbench::benchmarks {
namespace {

using envs::Random;
using replay::Buffer;
using Priorities = replay::Priorities<float>;

constexpr std::int64_t buffer_size = 10'000;
constexpr std::int64_t sample_size = 256;
constexpr std::int64_t items_per_write = 400;
constexpr std::int64_t episode_length = 123;
constexpr std::int64_t slices = 8;
constexpr std::int64_t updated_size = 1'000'000;
constexpr std::int64_t draws = 65'536;
constexpr replay::Prioritization of_buffers{.alpha = 1, .beta = 0.9};
constexpr replay::Prioritization at_scale{.alpha = 0.7, .beta = 0.5};

void fill_uniformly(std::span<float> values, double low, double high, Random& random) {
  std::ranges::generate(values, [&] { return static_cast<float>(random.uniform(low, high)); });
}

Record make_items(Random& random, std::vector<Field> fields = {}) {
  fields.push_back({.key = "a", .dtype = Dtype::float32, .shape = {5}});
  fields.push_back({.key = "b", .dtype = Dtype::uint8, .shape = {3, 32, 32}});
  Record items({items_per_write}, std::move(fields));
  fill_uniformly(items.values<float>("a"), -1, 1, random);
  const auto pixels = items.bytes("b");
  for (std::size_t offset = 0; offset < pixels.size(); offset += sizeof(std::uint64_t)) {
    const std::uint64_t bits = random.bits();
    std::memcpy(&pixels[offset], &bits, sizeof(bits));
  }
  return items;
}

std::unique_ptr<replay::Sampler> make_sampler(const std::string& kind) {
  if (kind == "without_replacement") {
    return std::make_unique<replay::WithoutReplacementSampler>(replay::LastBatch::drop);
  }
  if (kind == "prioritized") {
    return std::make_unique<replay::PrioritizedSampler<>>(of_buffers);
  }
  if (kind == "slice") {
    return std::make_unique<replay::SliceSampler>(slices);
  }
  return std::make_unique<replay::UniformSampler>();
}

void populate(Buffer& buffer, const std::string& kind, Random& random) {
  constexpr const char* ids = "collector.traj_ids";
  std::vector<Field> extra;
  if (kind == "slice") {
    extra.push_back({.key = ids, .dtype = Dtype::int64});
  }
  for (std::int64_t slot = 0; slot < buffer_size;) {
    const Record items = make_items(random, extra);
    if (items.contains(ids)) {
      std::ranges::generate(items.values<std::int64_t>(ids),
                            [frame = slot]() mutable { return frame++ / episode_length; });
    }
    buffer.extend(items);
    slot += items.frames();
  }
  if (kind == "prioritized") {
    std::vector<std::int64_t> slots(buffer_size);
    std::ranges::iota(slots, 0);
    std::vector<float> priorities(buffer_size);
    fill_uniformly(priorities, 0.1, 1, random);
    buffer.update_priority(slots, priorities);
  }
}

void measure_samples_on_gpu(State& state, const Record& frames, Random& random) {
  if (state.param() != "prioritized") {
    gpu::measure_samples(state, frames, make_sampler(state.param()), sample_size);
    return;
  }
  std::vector<float> priorities(buffer_size);
  fill_uniformly(priorities, 0.1, 1, random);
  gpu::measure_draws(state, {.values = priorities, .settings = of_buffers}, frames, sample_size);
}

const Benchmark sample({.group = "replay",
                        .name = "test_rb_sample",
                        .params = {"uniform", "without_replacement", "prioritized", "slice"}},
                       [](State& state) {
                         Buffer buffer(replay::Storage::tensors(buffer_size),
                                       make_sampler(state.param()));
                         Random random(state.seed());
                         populate(buffer, state.param(), random);
                         const std::uint64_t seed = random.bits();
                         buffer.seed(seed);
                         state.set_items(sample_size, "samples");
                         if (on_gpu(state)) {
                           measure_samples_on_gpu(state, buffer.contents().without("index"),
                                                  random);
                           return;
                         }
                         state.set_digest([&] {
                           buffer.seed(seed);
                           return digest_of(buffer.sample(sample_size));
                         });
                         // Each call draws anew. The same slots every time would all be in the
                         // processor's cache.
                         state.measure([&] { keep(buffer.sample(sample_size)); });
                       });

const Benchmark rb_populate({.group = "replay", .name = "test_rb_populate"}, [](State& state) {
  Random random(state.seed());
  const Record items = make_items(random);
  Buffer buffer(buffer_size);
  state.set_items(items_per_write, "frames");
  if (on_gpu(state)) {
    DeviceUploader uploader(state);
    state.set_digest([&] { return uploader.digest(); });
    state.measure([&] { uploader.upload(items); });
    return;
  }
  state.set_digest([&] { return digest_of(buffer.contents()); });
  state.measure([&] {
    // A new buffer for each call would mostly time the kernel clearing its pages.
    buffer.clear();
    buffer.extend(items);
  });
});

/// Those from `slot` on, of `size` values that rise evenly from 0.1 to 1.
std::vector<float> ramp(std::int64_t size, std::int64_t slot, std::int64_t count) {
  const double step = 0.9 / static_cast<double>(size - 1);
  std::vector<float> values(static_cast<std::size_t>(count));
  for (float& value : values) {
    value = static_cast<float>(0.1 + (step * static_cast<double>(slot++)));
  }
  return values;
}

Priorities linear_priorities(std::int64_t size) {
  Priorities result(size, at_scale);
  for (std::int64_t slot = 0; slot < size; slot += draws) {
    result.append(ramp(size, slot, std::min(draws, size - slot)));
  }
  return result;
}

struct Draws {
  std::vector<std::int64_t> indices = std::vector<std::int64_t>(draws);
  std::vector<float> weights = std::vector<float>(draws);

  void take(const Priorities& priorities, std::uint64_t seed) {
    Random random(seed);
    priorities.draw(random, indices, weights);
  }

  [[nodiscard]] std::uint64_t hash() const {
    return digest(std::as_bytes(std::span(weights)), digest(std::as_bytes(std::span(indices))));
  }
};

void measure_draws(State& state) {
  const std::int64_t size = std::stoll(state.param());
  state.set_items(draws, "samples");
  if (on_gpu(state)) {
    gpu::measure_draws(state, {.values = ramp(size, 0, size), .settings = at_scale}, {}, draws);
    return;
  }
  const Priorities priorities = linear_priorities(size);
  Draws last;
  state.set_digest([&] { return last.hash(); });
  state.measure([&] { last.take(priorities, state.seed()); });
}

const Benchmark scale(
    {.group = "replay", .name = "test_sampler_sample_scale", .params = {"1000000"}}, measure_draws);

const Benchmark large_scale({.group = "replay",
                             .name = "test_sampler_sample_scale",
                             .params = {"10000000"},
                             .tags = {"slow"}},
                            measure_draws);

const Benchmark update(
    {.group = "replay", .name = "test_update_priority", .params = {"256", "65536"}},
    [](State& state) {
      Random random(state.seed());
      std::vector<std::int64_t> indices(std::stoul(state.param()));
      std::ranges::generate(indices, [&] { return replay::draw_below(random, updated_size); });
      // Chance alone would seldom repeat one of 256 indices.
      for (std::size_t i = 15; i < indices.size(); i += 16) {
        indices[i] = indices[i / 2];
      }
      std::vector<float> values(indices.size());
      fill_uniformly(values, 0.1, 1, random);
      state.set_items(std::ssize(indices), "updates");
      if (on_gpu(state)) {
        gpu::measure_updates(state,
                             {.values = ramp(updated_size, 0, updated_size), .settings = at_scale},
                             indices, values);
        return;
      }
      Priorities priorities = linear_priorities(updated_size);
      state.set_digest([&] {
        Draws after;
        after.take(priorities, state.seed());
        return after.hash();
      });
      state.measure([&] { priorities.update(indices, values); });
    });

}  // namespace
}  // namespace rlbench::benchmarks

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <rlbench/harness.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/benchmarks/device_uploader.hpp"
#include "workloads/benchmarks/digest.hpp"
#include "workloads/benchmarks/on_gpu.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/value/estimators.hpp"

namespace rlbench::benchmarks {
namespace {

using envs::Random;

constexpr value::Discount discount{.gamma = 0.95, .lambda = 0.95};

/// Random rewards and values, flags that are false, and room for the results.
Record make_batch(std::int64_t rows, std::int64_t steps, Random& random) {
  std::vector<Field> fields{{.key = "done", .dtype = Dtype::boolean, .shape = {1}}};
  for (const char* key : {"reward", "value", "next_value", "estimate", "target"}) {
    fields.push_back({.key = key, .dtype = Dtype::float32, .shape = {1}});
  }
  Record batch({rows, steps}, fields);
  std::ranges::fill(batch.values<bool>("done"), false);
  for (const Field& field : std::span(fields).subspan(1)) {
    std::ranges::generate(batch.values<float>(field.key),
                          [&] { return static_cast<float>(random.uniform(-1, 1)); });
  }
  return batch;
}

/// The results go to the same memory in every call: page faults would outweigh the arithmetic.
void measure_estimates(State& state, const Record& batch, std::string_view estimator) {
  const value::Steps<float> steps{.extents = {.rows = static_cast<std::size_t>(batch.shape()[0]),
                                              .steps = static_cast<std::size_t>(batch.shape()[1])},
                                  .rewards = batch.values<float>("reward"),
                                  .values = batch.values<float>("value"),
                                  .next_values = batch.values<float>("next_value"),
                                  .done = batch.values<bool>("done")};
  const auto estimates = batch.values<float>("estimate");
  const auto targets = batch.values<float>("target");
  state.set_items(batch.frames(), "frames");
  if (on_gpu(state)) {
    gpu::measure_estimates(state, steps, estimator, discount);
    return;
  }
  state.set_digest([&] { return digest_of(batch); });
  if (estimator == "td0") {
    state.measure([&] { value::td0(steps, discount.gamma, estimates); });
  } else if (estimator == "td_lambda") {
    state.measure([&] { value::td_lambda(steps, discount, estimates); });
  } else {
    state.measure([&] { value::gae(steps, discount, estimates, targets); });
  }
}

const Benchmark values(
    {.group = "value", .name = "test_values", .params = {"gae", "td0", "td_lambda"}},
    [](State& state) {
      Random random(state.seed());
      const Record batch = make_batch(300, 500, random);
      std::ranges::generate(batch.values<bool>("done"), [&] { return random.uniform(0, 1) < 0.1; });
      measure_estimates(state, batch, state.param());
    });

const Benchmark unpadded({.group = "value", .name = "test_gae_unpadded"}, [](State& state) {
  constexpr std::size_t episodes = 1024;
  constexpr std::size_t shortest = 10;
  constexpr std::size_t longest = 1000;
  Random random(state.seed());
  // Each two lengths have the same sum, so that every seed gives the same number of frames.
  constexpr std::size_t pair_length = shortest + longest;
  const Record batch = make_batch(1, episodes / 2 * pair_length, random);
  const auto done = batch.values<bool>("done");
  for (std::size_t first = 0; first < done.size(); first += pair_length) {
    const std::size_t length = shortest + (random.bits() % (longest - shortest + 1));
    done[first + length - 1] = true;
    done[first + pair_length - 1] = true;
  }
  measure_estimates(state, batch, "gae");
});

}  // namespace
}  // namespace rlbench::benchmarks

// The losses at the sizes of TorchRL's own benchmarks, and a whole iteration of PPO.

#include <ATen/ops/empty.h>

#include <algorithm>
#include <optional>
#include <rlbench/harness.hpp>
#include <span>

#include "workloads/benchmarks/torch_device.hpp"
#include "workloads/envs/gym_tasks.hpp"
#include "workloads/objectives/losses.hpp"
#include "workloads/objectives/ppo_trainer.hpp"

namespace rlbench::benchmarks {
namespace {

using objectives::Layers;

constexpr std::int64_t observations = 8;
constexpr std::int64_t actions = 4;
constexpr std::int64_t cells = 128;
constexpr std::int64_t trunk_outputs = 64;
constexpr std::int64_t batch_size = 128;

/// Makes seeded networks and inputs on the benchmark's device.
class Maker {
 public:
  explicit Maker(State& state)
      : device_(use_torch(state, state.devices().front())), random_(state.seed()) {}

  [[nodiscard]] at::Tensor normal(at::IntArrayRef shape) {
    const at::Tensor values = at::empty(shape, at::kFloat);
    std::generate_n(values.mutable_data_ptr<float>(), values.numel(),
                    [&] { return static_cast<float>(random_.normal()); });
    return values.to(device_);
  }

  [[nodiscard]] Layers layers(const std::vector<std::int64_t>& sizes) {
    return {sizes, random_.bits(), device_};
  }
  [[nodiscard]] Layers trunk() {
    return layers({observations, cells, cells, cells, trunk_outputs});
  }
  [[nodiscard]] Layers head(std::int64_t inputs, std::int64_t outputs) {
    return layers({inputs, cells, cells, outputs});
  }

  [[nodiscard]] objectives::Transitions transitions() {
    return {.observation = normal({batch_size, observations}),
            .action = normal({batch_size, actions}).tanh(),
            .reward = normal({batch_size}),
            .terminated = normal({batch_size}).gt(2),
            .next_observation = normal({batch_size, observations})};
  }

 private:
  at::Device device_;
  envs::Random random_;
};

std::uint64_t digest_of_tensor(const at::Tensor& tensor) {
  const at::Tensor values = tensor.detach().cpu().contiguous();
  return digest(std::span(static_cast<const std::byte*>(values.const_data_ptr()), values.nbytes()));
}

/// Under "backward", a call also computes fresh gradients of all the weights.
void measure_loss(State& state, const std::vector<at::Tensor>& weights, std::int64_t frames,
                  const auto& compute) {
  const bool backward = state.param() == "backward";
  at::Tensor total;
  state.set_items(frames, "frames");
  state.set_digest([&] { return digest_of_tensor(backward ? weights.front().grad() : total); });
  state.measure([&] {
    total = at::Tensor();
    total = compute().total();
    if (backward) {
      for (const at::Tensor& weight : weights) {
        weight.mutable_grad().reset();
      }
      total.backward();
    }
  });
}

void measure_ppo(State& state, int threads) {
  constexpr std::int64_t steps = 10;
  Maker make(state);
  at::set_num_threads(threads);
  const objectives::PpoNetworks networks{.trunk = make.trunk(),
                                         .actor = make.head(trunk_outputs, 2 * actions),
                                         .critic = make.head(trunk_outputs, 1)};
  const objectives::PpoBatch batch{.observation = make.normal({batch_size, steps, observations}),
                                   .action = make.normal({batch_size, steps, actions}).tanh(),
                                   .log_prob = make.normal({batch_size, steps}),
                                   .advantage = make.normal({batch_size, steps}),
                                   .value_target = make.normal({batch_size, steps})};
  const at::Tensor noise = make.normal(batch.action.sizes());
  measure_loss(state, objectives::weights_of({networks.trunk, networks.actor, networks.critic}),
               batch_size * steps, [&] { return ppo_loss(networks, batch, noise); });
}

void measure_sac(State& state) {
  Maker make(state);
  objectives::SacNetworks networks{
      .actor = {.trunk = make.trunk(), .head = make.head(trunk_outputs, 2 * actions)},
      .log_alpha = make.normal({}).zero_().set_requires_grad(true)};
  std::vector trained{networks.actor.trunk, networks.actor.head, Layers({networks.log_alpha})};
  for (std::size_t index = 0; index < networks.q.size(); ++index) {
    const auto& [trunk, head] = networks.q.at(index) = {
        .trunk = make.trunk(), .head = make.head(trunk_outputs + actions, 1)};
    networks.target_q.at(index) = {.trunk = trunk.frozen_copy(), .head = head.frozen_copy()};
    trained.insert(trained.end(), {trunk, head});
  }
  const auto batch = make.transitions();
  const at::Tensor noise = make.normal({batch_size, actions});
  const at::Tensor next_noise = make.normal({batch_size, actions});
  measure_loss(state, objectives::weights_of(trained), batch_size,
               [&] { return sac_loss(networks, batch, noise, next_noise); });
}

void measure_dqn(State& state) {
  Maker make(state);
  const Layers q = make.layers({observations, cells, cells, cells, actions});
  const Layers target_q = q.frozen_copy();
  auto batch = make.transitions();
  batch.action = batch.action.argmax(1);
  measure_loss(state, q.weights(), batch_size, [&] { return dqn_loss(q, target_q, batch); });
}

void measure_iteration(State& state) {
  const objectives::TrainingSettings settings{
      .frames_per_batch = 512,
      .minibatch_size = 128,
      .epochs = 4,
      .seed = state.seed(),
      .device = at::Device(use_torch(state, state.devices().front()))};
  std::optional<objectives::PpoTrainer> trainer;
  state.set_items(settings.frames_per_batch, "frames");
  state.set_digest(
      [&] { return trainer ? digest_of_tensor(trainer->networks().actor.weights().front()) : 0; });
  // Episodes grow longer as the policy learns, so every round is a first iteration.
  state.before_round([&] {
    trainer.emplace(envs::EnvBatch::serial([] { return envs::make_gym_task("Hopper"); }, 8),
                    settings);
  });
  state.measure([&] { keep(trainer.transform(&objectives::PpoTrainer::iterate)); });
}

const Benchmark ppo({.group = "objectives",
                     .name = "test_ppo_speed",
                     .params = {"forward", "backward"}},
                    [](State& state) { measure_ppo(state, 1); });
// Only PPO's batch is large enough for LibTorch's threads to pay.
const Benchmark ppo_threads({.group = "objectives",
                             .name = "test_ppo_two_threads",
                             .params = {"forward", "backward"},
                             .tags = {"slow"}},
                            [](State& state) { measure_ppo(state, 2); });
const Benchmark sac({.group = "objectives",
                     .name = "test_sac_speed",
                     .params = {"forward", "backward"}},
                    measure_sac);
const Benchmark dqn({.group = "objectives",
                     .name = "test_dqn_speed",
                     .params = {"forward", "backward"}},
                    measure_dqn);
const Benchmark iteration({.group = "objectives", .name = "test_ppo_iteration"}, measure_iteration);

}  // namespace
}  // namespace rlbench::benchmarks

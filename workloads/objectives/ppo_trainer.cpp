#include "workloads/objectives/ppo_trainer.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/objectives/tanh_normal.hpp"
#include "workloads/policies/features.hpp"
#include "workloads/value/records.hpp"

namespace rlbench::objectives {
namespace {

/// The values of a contiguous tensor on the CPU.
template <typename Value>
std::span<Value> values_in(const at::Tensor& tensor) {
  return {tensor.mutable_data_ptr<Value>(), static_cast<std::size_t>(tensor.numel())};
}

at::Tensor draw_noise(at::IntArrayRef shape, envs::Random& random, at::Device device) {
  const at::Tensor noise = at::empty(shape, at::kFloat);
  std::ranges::generate(values_in<float>(noise),
                        [&] { return static_cast<float>(random.normal()); });
  return noise.to(device);
}

/// Draws actions from the actor that is being trained.
class DrawingPolicy final : public envs::Policy {
 public:
  DrawingPolicy(const envs::Spec& spec, const Layers& actor)
      : features_(spec, {}), actor_(actor.detached()) {}

  void seed(std::uint64_t seed) override { random_ = envs::Random(seed); }

  void act(const envs::Frames& frames, std::size_t step) override {
    const auto& bounds = frames.spec().actions;
    const auto count = static_cast<std::int64_t>(frames.window().envs);
    const at::Device device = actor_.weights().front().device();
    const at::Tensor observations =
        at::empty({count, static_cast<std::int64_t>(features_.width())}, at::kFloat);
    features_.write(frames, step, observations.mutable_data_ptr<float>());
    const at::Tensor noise = draw_noise({count, std::ssize(bounds)}, random_, device);
    const at::Tensor actions = TanhNormal(actor_(observations.to(device))).action(noise).cpu();
    auto next = values_in<float>(actions).begin();
    for (std::size_t env = 0; env < frames.window().envs; ++env) {
      for (std::size_t index = 0; index < bounds.size(); ++index) {
        frames.action(env, step)[index] =
            std::lerp(bounds[index].low, bounds[index].high, (double{*next++} + 1) / 2);
      }
    }
  }

 private:
  policies::Features features_;
  Layers actor_;
  envs::Random random_;
};

PpoNetworks make_networks(const envs::Spec& spec, const TrainingSettings& settings) {
  if (settings.minibatch_size < 1 || settings.frames_per_batch < 2) {
    throw Error("the batches of PPO are too small",
                "set minibatch_size to 1 or more, and frames_per_batch to 2 or more");
  }
  const auto inputs = static_cast<std::int64_t>(policies::Features(spec, {}).width());
  const auto size = settings.layer_size;
  return {
      .actor = Layers({inputs, size, size, 2 * std::ssize(spec.actions)}, settings.seed,
                      settings.device),
      .critic = Layers({inputs, size, size, 1}, envs::next_seed(settings.seed), settings.device)};
}

/// The floating-point observations under `prefix`, as a row for each frame.
at::Tensor observations_in(const Record& frames, const envs::Spec& spec,
                           const std::string& prefix) {
  std::vector<at::Tensor> parts;
  for (const Field& field : spec.observations) {
    if (const at::Tensor& part = frames[prefix + field.key]; part.is_floating_point()) {
      parts.push_back(part.reshape({frames.frames(), -1}).to(at::kFloat));
    }
  }
  return at::cat(parts, 1);
}

/// The actions as the policy drew them, between -1 and 1.
at::Tensor drawn_actions(const Record& frames, const envs::Spec& spec) {
  const at::Tensor actions = frames["action"].reshape({frames.frames(), -1}).clone();
  std::size_t index = 0;
  for (double& action : values_in<double>(actions)) {
    const auto [low, high] = spec.actions[index++ % spec.actions.size()];
    action = (2 * (action - low) / (high - low)) - 1;
  }
  return actions.to(at::kFloat);
}

}  // namespace

PpoTrainer::PpoTrainer(envs::EnvBatch envs, const TrainingSettings& settings)
    : settings_(settings),
      spec_(envs.spec()),
      networks_(make_networks(spec_, settings)),
      adam_(weights_of({networks_.actor, networks_.critic}), settings.learning_rate),
      random_(~settings.seed),
      returns_(envs.size()),
      collector_(collectors::Worker(std::move(envs),
                                    std::make_unique<DrawingPolicy>(spec_, networks_.actor)),
                 {.frames_per_batch = settings.frames_per_batch, .seed = settings.seed}) {}

std::vector<double> PpoTrainer::iterate() {
  const Record frames = collector_.next().value_or(Record());
  learn(prepare(frames));
  return ended_returns(frames);
}

PpoBatch PpoTrainer::prepare(const Record& frames) const {
  const c10::AutoGradMode no_grad(false);
  const at::Device device = settings_.device;
  const at::Tensor observation = observations_in(frames, spec_, "").to(device);
  const at::Tensor action = drawn_actions(frames, spec_).to(device);
  const at::Tensor values = networks_.critic(observation).cpu();
  const at::Tensor next_values =
      networks_.critic(observations_in(frames, spec_, "next.").to(device)).cpu();
  const Record estimates = value::gae<float>(frames, values_in<float>(values),
                                             values_in<float>(next_values), settings_.discount);
  const at::Tensor advantage = estimates["advantage"].flatten().to(device);
  return {.observation = observation,
          .action = action,
          .log_prob = TanhNormal(networks_.actor(observation)).log_prob(action),
          .advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8),
          .value_target = estimates["value_target"].flatten().to(device)};
}

void PpoTrainer::learn(const PpoBatch& batch) {
  const at::Tensor order = at::empty({batch.action.size(0)}, at::kLong);
  const auto places = values_in<std::int64_t>(order);
  std::ranges::iota(places, 0);
  for (int epoch = 0; epoch < settings_.epochs; ++epoch) {
    for (std::size_t left = places.size(); left > 1; --left) {
      std::swap(places[left - 1], places[random_.bits() % left]);
    }
    for (const at::Tensor& chosen : order.to(settings_.device).split(settings_.minibatch_size)) {
      const PpoBatch minibatch{.observation = batch.observation.index_select(0, chosen),
                               .action = batch.action.index_select(0, chosen),
                               .log_prob = batch.log_prob.index_select(0, chosen),
                               .advantage = batch.advantage.index_select(0, chosen),
                               .value_target = batch.value_target.index_select(0, chosen)};
      const at::Tensor noise = draw_noise(minibatch.action.sizes(), random_, settings_.device);
      ppo_loss(networks_, minibatch, noise, settings_.loss).total().backward();
      adam_.step();
    }
  }
}

std::vector<double> PpoTrainer::ended_returns(const Record& frames) {
  const auto rewards = frames.values<double>("next.reward");
  const auto done = frames.values<bool>("next.done");
  const std::size_t steps = rewards.size() / returns_.size();
  std::vector<double> ended;
  for (std::size_t frame = 0; frame < rewards.size(); ++frame) {
    double& so_far = returns_[frame / steps];
    so_far += rewards[frame];
    if (done[frame]) {
      ended.push_back(std::exchange(so_far, 0));
    }
  }
  return ended;
}

}  // namespace rlbench::objectives

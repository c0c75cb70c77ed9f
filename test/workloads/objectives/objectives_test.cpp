#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/tensor.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "workloads/objectives/ppo_trainer.hpp"
#include "workloads/objectives/tanh_normal.hpp"

namespace rlbench::objectives {
namespace {

using Json = nlohmann::json;

Json recorded(const char* name) {
  return Json::parse(std::ifstream(RLBENCH_TEST_DIR "/workloads/objectives/torchrl.json")).at(name);
}

at::Tensor tensor_of(const Json& stored) {
  return at::tensor(at::ArrayRef<float>(stored.at("values").get<std::vector<float>>()))
      .reshape(stored.at("shape").get<Shape>())
      .clone();
}

Layers layers_of(const Json& stored) {
  std::vector<at::Tensor> weights;
  for (const Json& weight : stored.at("weights")) {
    weights.push_back(tensor_of(weight).set_requires_grad(true));
  }
  return Layers(weights);
}

TrunkAndHead network_of(const Json& stored) {
  return {.trunk = layers_of(stored.at("trunk")), .head = layers_of(stored.at("head"))};
}

Transitions transitions_of(const Json& stored) {
  return {.observation = tensor_of(stored.at("observation")),
          .action = tensor_of(stored.at("action")),
          .reward = tensor_of(stored.at("reward")),
          .terminated = tensor_of(stored.at("terminated")).to(at::kBool),
          .next_observation = tensor_of(stored.at("next_observation"))};
}

void check_close(const at::Tensor& ours, const Json& theirs) {
  REQUIRE(ours.sizes().vec() == theirs.at("shape").get<Shape>());
  CHECK(ours.sub(tensor_of(theirs)).abs().max().item<double>() <= 1e-5);
}

/// A network for which TorchRL has no gradients must have none either.
void check_gradients(const Layers& network, const Json& stored) {
  const Json& gradients = stored.at("gradients");
  for (std::size_t index = 0; index < network.weights().size(); ++index) {
    CAPTURE(index);
    const at::Tensor& gradient = network.weights()[index].grad();
    REQUIRE(gradient.defined() == !gradients.empty());
    if (gradient.defined()) {
      check_close(gradient, gradients.at(index));
    }
  }
}

void check_gradients(const TrunkAndHead& network, const Json& stored) {
  check_gradients(network.trunk, stored.at("trunk"));
  check_gradients(network.head, stored.at("head"));
}

TEST_CASE("PPO's losses and their gradients are TorchRL's") {
  const Json stored = recorded("ppo");
  const PpoNetworks networks{.trunk = layers_of(stored.at("trunk")),
                             .actor = layers_of(stored.at("actor")),
                             .critic = layers_of(stored.at("critic"))};
  const PpoBatch batch{.observation = tensor_of(stored.at("obs")),
                       .action = tensor_of(stored.at("action")),
                       .log_prob = tensor_of(stored.at("action_log_prob")),
                       .advantage = tensor_of(stored.at("advantage")),
                       .value_target = tensor_of(stored.at("value_target"))};
  const auto loss = ppo_loss(networks, batch, tensor_of(stored.at("noise").at(0)));
  check_close(loss.objective, stored.at("loss_objective"));
  check_close(loss.entropy, stored.at("loss_entropy"));
  check_close(loss.critic, stored.at("loss_critic"));
  loss.total().backward();
  check_gradients(networks.trunk, stored.at("trunk"));
  check_gradients(networks.actor, stored.at("actor"));
  check_gradients(networks.critic, stored.at("critic"));
}

TEST_CASE("SAC's losses and their gradients are TorchRL's") {
  const Json stored = recorded("sac");
  const auto both = [&](const char* key) {
    return std::array{network_of(stored.at(key).at(0)), network_of(stored.at(key).at(1))};
  };
  const Layers log_alpha = layers_of(stored.at("log_alpha"));
  const SacNetworks networks{.actor = network_of(stored.at("actor")),
                             .q = both("q"),
                             .target_q = both("target_q"),
                             .log_alpha = log_alpha.weights().front()};
  const Json& noise = stored.at("noise");
  const auto loss =
      sac_loss(networks, transitions_of(stored), tensor_of(noise.at(1)), tensor_of(noise.at(0)));
  check_close(loss.actor, stored.at("loss_actor"));
  check_close(loss.q, stored.at("loss_qvalue"));
  check_close(loss.alpha, stored.at("loss_alpha"));
  check_close(loss.td_error, stored.at("td_error"));
  loss.total().backward();
  check_gradients(networks.actor, stored.at("actor"));
  check_gradients(log_alpha, stored.at("log_alpha"));
  for (std::size_t index = 0; index < 2; ++index) {
    check_gradients(networks.q.at(index), stored.at("q").at(index));
    check_gradients(networks.target_q.at(index), stored.at("target_q").at(index));
  }
}

TEST_CASE("DQN's loss and its gradients are TorchRL's") {
  const Json stored = recorded("dqn");
  const Layers q = layers_of(stored.at("q"));
  const Layers target_q = layers_of(stored.at("target_q"));
  auto batch = transitions_of(stored);
  batch.action = batch.action.to(at::kLong);
  const auto loss = dqn_loss(q, target_q, batch);
  check_close(loss.loss, stored.at("loss"));
  check_close(loss.td_error, stored.at("td_error"));
  loss.total().backward();
  check_gradients(q, stored.at("q"));
  check_gradients(target_q, stored.at("target_q"));
}

TEST_CASE("Adam takes the steps of PyTorch's, and leaves a weight that has no gradient") {
  const Json stored = recorded("adam");
  const at::Tensor weight = tensor_of(stored.at("start")).set_requires_grad(true);
  const at::Tensor unused = tensor_of(stored.at("start")).set_requires_grad(true);
  Adam adam({weight, unused}, 0.05);
  for (int step = 0; step < 20; ++step) {
    weight.pow(4).sum().backward();
    adam.step();
  }
  check_close(weight, stored.at("end"));
  check_close(unused, stored.at("start"));
}

TEST_CASE("layers in float32 agree with those in float64, to the second derivative") {
  const auto results_in = [](at::ScalarType type) {
    const auto weight = [&](double first, double last, at::IntArrayRef shape) {
      return at::linspace(first, last, c10::multiply_integers(shape), type)
          .reshape(shape)
          .set_requires_grad(true);
    };
    // Eleven columns leave a rest after any vector, and the inputs go far past saturation.
    const Layers layers(
        {weight(-1, 1, {1, 11}), weight(0, 0.5, {11}), weight(0, 0.1, {11, 1}), weight(0, 0, {1})});
    const at::Tensor inputs = weight(-40, 40, {4001, 1});
    const at::Tensor outputs = layers(inputs);
    const auto plain =
        torch::autograd::grad({outputs.mean()}, {inputs, layers.weights()[1]}, {}, true);
    const auto first = torch::autograd::grad({outputs.sum()}, {inputs}, {}, true, true);
    return std::array{outputs, plain[0] * 4001, plain[1],
                      torch::autograd::grad({first[0].sum()}, {inputs})[0]};
  };
  const int threads = at::get_num_threads();
  at::set_num_threads(GENERATE(1, 2));
  const auto singles = results_in(at::kFloat);
  at::set_num_threads(threads);
  for (const auto& [single, exact] : std::views::zip(singles, results_in(at::kDouble))) {
    CHECK((single - exact).abs().max().item<double>() < 5e-6);
  }
}

TEST_CASE("a layer passes NaN on, and saturates at infinity") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const at::Tensor one = at::tensor({1.0F}).reshape({1, 1});
  const at::Tensor zero = at::tensor({0.0F});
  const at::Tensor outputs =
      Layers({one, zero, one, zero})(at::tensor({std::nanf(""), -infinity}).reshape({2, 1}));
  CHECK(std::isnan(outputs[0].item<float>()));
  CHECK(std::abs(outputs[1].item<float>() + 1) < 5e-7);
}

TEST_CASE("an action at its bound has a finite density") {
  const TanhNormal policy(at::tensor({20.0F, 0.0F}).reshape({1, 2}));
  const at::Tensor action = policy.action(at::tensor({0.0F}));
  REQUIRE(action.item<double>() == 1);
  CHECK(policy.log_prob(action).isfinite().item<bool>());
}

/// Pays for an action near 7, within bounds that are not the policy's own, for three steps.
class Aiming final : public envs::Env {
 public:
  [[nodiscard]] const envs::Spec& spec() const override { return spec_; }
  void seed(std::uint64_t /*seed*/) override {}
  void reset() override { steps_ = 0; }
  envs::Outcome step(std::span<const double> action) override {
    return {.reward = -std::abs(action[0] - 7), .terminated = ++steps_ == 3};
  }
  void observe(envs::Observation out) const override { out.field<double>(0)[0] = steps_; }

 private:
  envs::Spec spec_{.observations = {{.key = "steps", .shape = {1}}},
                   .actions = {{.low = 2, .high = 8}}};
  int steps_ = 0;
};

envs::EnvBatch aimers() {
  return envs::EnvBatch::serial([] { return std::make_unique<Aiming>(); }, 4);
}

TEST_CASE("the trainer learns, counts every episode, and repeats itself under one seed") {
  const TrainingSettings settings{
      .frames_per_batch = 200, .minibatch_size = 64, .layer_size = 16, .seed = 3};
  const auto mean = [](const std::vector<double>& values) {
    return std::ranges::fold_left(values, 0.0, std::plus()) / static_cast<double>(values.size());
  };
  PpoTrainer trainer(aimers(), settings);
  const auto first = trainer.iterate();
  auto last = first;
  std::size_t episodes = first.size();
  while (trainer.frames() < 6000) {
    last = trainer.iterate();
    episodes += last.size();
  }
  CHECK(episodes == 2000);
  CHECK(mean(first) < -5);
  CHECK(mean(last) > -2);
  CHECK(PpoTrainer(aimers(), settings).iterate() == first);
  CHECK_THROWS_WITH(PpoTrainer(aimers(), {.minibatch_size = 0}),
                    Catch::Matchers::ContainsSubstring("too small"));
}

}  // namespace
}  // namespace rlbench::objectives

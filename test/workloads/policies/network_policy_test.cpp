#include "workloads/policies/network_policy.hpp"

#include <torch/csrc/jit/api/module.h>

// LibTorch's logging has a macro of this name.
#undef CHECK

#include <ATen/ops/allclose.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lib/files/files.hpp"
#include "test/workloads/collectors/toy_workers.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/envs/tasks.hpp"

namespace rlbench::policies {
namespace {

using Catch::Matchers::ContainsSubstring;
using envs::EnvBatch;

std::unique_ptr<envs::Env> cartpole() { return envs::make_task("cartpole-swingup"); }

at::Tensor observations(const Record& record) {
  return at::cat({record["position"], record["velocity"]}, -1).view({-1, 5}).to(at::kFloat);
}

/// Through a file, as a user would.
std::shared_ptr<Network> script(const std::string& result) {
  torch::jit::Module module("Policy");
  module.register_parameter("gain", at::full({1}, 2.0, at::kDouble).set_requires_grad(true), false);
  module.register_buffer("shift", at::full({1}, 0.0, at::kDouble));
  module.define("def forward(self, x):\n  return " + result + "\n");
  const files::TemporaryDirectory folder;
  module.save(folder.path() / "policy.pt");
  return load_torchscript(folder.path() / "policy.pt");
}

std::vector<collectors::Worker> toy_workers(const std::shared_ptr<Network>& network) {
  std::vector<collectors::Worker> workers;
  for (int index = 0; index < 2; ++index) {
    auto batch = EnvBatch::single(test::toy_env());
    auto policy =
        std::make_unique<NetworkPolicy>(batch.spec(), network, std::vector<std::string>{"clock"});
    workers.emplace_back(std::move(batch), std::move(policy));
  }
  return workers;
}

std::vector<double> actions(const Record& record) {
  return {std::from_range, record.values<double>("action")};
}

TEST_CASE("gradients flow from a rollout's actions to the weights, and from nothing else") {
  auto batch = GENERATE(&EnvBatch::serial, &EnvBatch::parallel)(cartpole, 3);
  const auto network = make_mlp({5, 8, 1}, 1);
  const auto reference = network->clone();
  NetworkPolicy policy(batch.spec(), network);
  const Record record = rollout(batch, policy, 10);
  for (const Field& field : record.fields()) {
    CHECK(record[field.key].requires_grad() == (field.key == "action"));
  }

  // Each frame has a weight of its own in the loss, so that a mix-up of frames shows.
  const at::Tensor scale = record["next.reward"].view({-1, 1}).mul(1e4);
  const at::Tensor expected = reference->forward(observations(record)).to(at::kDouble);
  CHECK(at::allclose(record["action"].view({-1, 1}), expected, 1e-4, 1e-6));
  record["action"].view({-1, 1}).mul(scale).sum().backward();
  expected.mul(scale).sum().backward();
  for (std::size_t index = 0; index < network->weights().size(); ++index) {
    const at::Tensor gradient = network->weights()[index].grad();
    CHECK(gradient.abs().sum().item<double>() > 0);
    CHECK(at::allclose(gradient, reference->weights()[index].grad(), 1e-3, 1e-5));
  }
}

TEST_CASE("a rollout's graph goes with its record, also after an early end or a failure") {
  bool fails = false;
  const auto on_step = [&fails, steps = 0] mutable {
    if (fails && ++steps == 2) {
      throw std::runtime_error("the environment broke");
    }
  };
  auto batch = EnvBatch::parallel(test::toy_envs({{}, {.on_step = on_step}}), 2);
  const auto network = make_mlp({1, 4, 1}, 1);
  NetworkPolicy policy(batch.spec(), network, {"clock"});
  // Any graph through the network holds a reference to its bias.
  const auto references = [&] { return network->weights().back().use_count(); };
  const auto without_graph = references();
  {
    const Record record = rollout(batch, policy, 50);
    CHECK(record.shape() == Shape{2, 3});
    CHECK(record["action"].requires_grad());
    CHECK(references() > without_graph);
  }
  CHECK(references() == without_graph);
  fails = true;
  CHECK_THROWS_WITH(rollout(batch, policy, 50), "the environment broke");
  CHECK(references() == without_graph);
}

TEST_CASE("workers keep their weights until an update, and run without autograd") {
  const bool each_batch = GENERATE(false, true);
  const auto network = script("x * 0 + self.gain + self.shift");
  collectors::SyncCollector collector(toy_workers(network),
                                      {.frames_per_batch = 2, .update_at_each_batch = each_batch});
  const Record first = test::next(collector);
  CHECK(actions(first) == std::vector{2.0, 2.0});
  CHECK_FALSE(first["action"].requires_grad());

  for (const at::Tensor& weight : network->weights()) {
    weight.detach().add_(1);
  }
  CHECK(actions(test::next(collector)) == std::vector(2, each_batch ? 4.0 : 2.0));
  collector.update_weights();
  CHECK(actions(test::next(collector)) == std::vector{4.0, 4.0});
}

TEST_CASE("running async workers take up each update whole") {
  // Both weights rise together, so a mix of two updates would give an odd action.
  const auto network = script("x * 0 + self.gain + self.shift");
  collectors::AsyncCollector collector(toy_workers(network), {.frames_per_batch = 20});
  for (int update = 1; update <= 50; ++update) {
    for (const at::Tensor& weight : network->weights()) {
      weight.detach().add_(1);
    }
    collector.update_weights();
    const auto taken = actions(test::next(collector));
    REQUIRE(std::ranges::is_sorted(taken));
    REQUIRE(std::ranges::all_of(taken, [](double action) { return std::fmod(action, 2) == 0; }));
  }
  collector.wait_until_idle();
  std::vector<double> taken;
  while (taken.empty() || taken.front() < 102) {
    taken = actions(test::next(collector));
    REQUIRE(collector.frames_delivered() <= std::int64_t{53} * 20);
  }
  CHECK(taken == std::vector(20, 102.0));
}

TEST_CASE("a network that does not fit the environment is refused, with the cause") {
  auto batch = EnvBatch::single(cartpole());
  const auto roll = [&](std::shared_ptr<Network> network, const envs::Spec& spec) {
    NetworkPolicy policy(spec, std::move(network));
    return rollout(batch, policy, 2);
  };
  const envs::Spec& spec = batch.spec();
  CHECK_THROWS_WITH(roll(script("x.view(7)"), spec), ContainsSubstring("shape [1, 5]"));
  CHECK(roll(script("x[:, :1] * self.gain")->clone(), spec)["action"].requires_grad());
  CHECK_THROWS_WITH(roll(make_mlp({4, 1}, 0), spec), ContainsSubstring("shape [1, 5]"));
  CHECK_THROWS_WITH(roll(make_mlp({5, 2}, 0), spec), ContainsSubstring("shape [1, 2]"));
  CHECK_THROWS_WITH(roll(script("(x, x)"), spec), ContainsSubstring("returned a Tuple"));
  CHECK_THROWS_WITH(roll(make_mlp({17, 6}, 0), envs::make_task("cheetah-run")->spec()),
                    ContainsSubstring("other observations"));
  CHECK_THROWS_WITH(NetworkPolicy(spec, make_mlp({3, 1}, 0), {"positon"}),
                    ContainsSubstring("'positon'"));
  CHECK_THROWS_WITH(make_mlp({3}, 0), ContainsSubstring("sizes [3]"));
}

TEST_CASE("a file that is not TorchScript is named in the error") {
  const files::TemporaryDirectory folder;
  const auto file = folder.path() / "weights.pt";
  CHECK_THROWS_WITH(load_torchscript(file), ContainsSubstring("cannot read"));
  files::write_atomically(file, GENERATE("", "plain text, long enough to hold a header"));
  CHECK_THROWS_WITH(load_torchscript(file), ContainsSubstring("weights.pt' is not a TorchScript"));
}

}  // namespace
}  // namespace rlbench::policies

#include "workloads/policies/network_policy.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>
#include <c10/core/GradMode.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/policies/features.hpp"

namespace rlbench::policies {
namespace {

at::ScalarType input_type(const Network& network) {
  for (const at::Tensor& weight : network.weights()) {
    if (weight.is_floating_point()) {
      return weight.scalar_type() == at::kDouble ? at::kDouble : at::kFloat;
    }
  }
  return at::kFloat;
}

at::Tensor run(Network& network, const at::Tensor& input) {
  try {
    return network.forward(input);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    const auto* torch_error = dynamic_cast<const c10::Error*>(&error);
    throw Error(
        fmt::format("the network failed on observations of shape {}: {}", input.sizes().vec(),
                    torch_error != nullptr ? torch_error->what_without_backtrace() : error.what()),
        "check that its first layer takes that many inputs");
  }
}

template <typename Value>
void write_actions(const at::Tensor& actions, const envs::Frames& frames, std::size_t step) {
  const auto* row = actions.const_data_ptr<Value>();
  for (std::size_t env = 0; env < frames.window().envs; ++env) {
    const auto action = frames.action(env, step);
    std::ranges::copy(std::span(row, action.size()), action.begin());
    row += action.size();
  }
}

void write_actions(const at::Tensor& output, const envs::Frames& frames, std::size_t step) {
  const auto envs = static_cast<std::int64_t>(frames.window().envs);
  const std::int64_t width = std::ssize(frames.action(0, step));
  if (output.sizes() != at::IntArrayRef{envs, width}) {
    throw Error(fmt::format("the network returned actions of shape {}", output.sizes().vec()),
                fmt::format("let it return [{}, {}]: a row for each environment", envs, width));
  }
  if (output.scalar_type() == at::kFloat) {
    write_actions<float>(output.contiguous(), frames, step);
  } else {
    write_actions<double>(output.to(at::kDouble).contiguous(), frames, step);
  }
}

}  // namespace

struct NetworkPolicy::State {
  std::shared_ptr<Network> network;
  std::unique_ptr<Network> copy;
  Features features;
  at::ScalarType type;
  envs::Spec spec;

  bool in_rollout = false;
  std::vector<at::Tensor> tape;  // Each step's actions, with their graph, until the rollout ends.

  // `update_weights` leaves new weights here, and the acting thread moves them into `copy`.
  std::mutex mutex;
  std::vector<at::Tensor> update;
  std::atomic<bool> has_update = false;

  void apply_update() {
    const std::scoped_lock lock(mutex);
    const auto weights = copy->weights();
    for (std::size_t index = 0; index < weights.size(); ++index) {
      weights[index].copy_(update.at(index));
    }
    update.clear();
    has_update = false;
  }

  /// A new tensor each time, since a graph or the network may keep it.
  [[nodiscard]] at::Tensor input(const envs::Frames& frames, std::size_t step) const {
    at::Tensor rows = at::empty({static_cast<std::int64_t>(frames.window().envs),
                                 static_cast<std::int64_t>(features.width())},
                                type);
    if (type == at::kDouble) {
      features.write(frames, step, rows.mutable_data_ptr<double>());
    } else {
      features.write(frames, step, rows.mutable_data_ptr<float>());
    }
    return rows;
  }
};

NetworkPolicy::NetworkPolicy(const envs::Spec& spec, std::shared_ptr<Network> network,
                             const std::vector<std::string>& keys) {
  if (!network) {
    throw Error("the policy has no network", "pass one from make_mlp or load_torchscript");
  }
  // Starts LibTorch's threads now. Started while the caller is pinned, they would share its one
  // core.
  at::empty({std::int64_t{1} << 20U}, at::kByte).fill_(1);
  auto copy = network->clone();
  const at::ScalarType type = input_type(*network);
  state_ = std::make_unique<State>(std::move(network), std::move(copy), Features(spec, keys), type,
                                   spec);
}

NetworkPolicy::~NetworkPolicy() = default;

void NetworkPolicy::act(const envs::Frames& frames, std::size_t step) {
  State& state = *state_;
  if (step == 0 && frames.spec() != state.spec) {
    throw Error("the policy was made for other observations or actions than the environment has",
                "make the policy from this environment's spec");
  }
  if (state.in_rollout) {
    at::Tensor actions = run(*state.network, state.input(frames, step));
    write_actions(actions, frames, step);
    if (actions.requires_grad()) {
      state.tape.push_back(std::move(actions));
    }
    return;
  }
  const c10::AutoGradMode no_grad(false);
  if (state.has_update) {
    state.apply_update();
  }
  write_actions(run(*state.copy, state.input(frames, step)), frames, step);
}

void NetworkPolicy::begin_rollout() { state_->in_rollout = true; }

void NetworkPolicy::end_rollout(const Record& record) {
  state_->in_rollout = false;
  // Only the record may hold the graph. Were it tied to anything that outlives the rollout, such as
  // a buffer that the environments read, every step's graph would pile up behind it.
  const auto tape = std::exchange(state_->tape, {});
  if (record.frames() > 0 && std::ssize(tape) == record.shape().back()) {
    const at::Tensor& actions = record["action"];
    actions.copy_(at::stack(tape, 1).view(actions.sizes()));
  }
}

void NetworkPolicy::update_weights() {
  std::vector<at::Tensor> weights = state_->network->weights();
  for (at::Tensor& weight : weights) {
    weight = weight.detach().clone();
  }
  const std::scoped_lock lock(state_->mutex);
  state_->update = std::move(weights);
  state_->has_update = true;
}

}  // namespace rlbench::policies

#include "workloads/objectives/layers.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/rsub.h>
#include <ATen/ops/tanh_backward.h>
#include <torch/csrc/autograd/custom_function.h>

#include "workloads/policies/network.hpp"

namespace rlbench::objectives {
namespace {

/// tanh(x) as 1 - 2 sigmoid(-2x), which takes a CPU about half as long as LibTorch's own tanh.
struct QuickTanh : torch::autograd::Function<QuickTanh> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& values) {
    at::Tensor result = at::rsub(values.mul(-2).sigmoid_(), 1, 2);
    context->save_for_backward({result});
    return result;
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& gradients) {
    return {at::tanh_backward(gradients.front(), context->get_saved_variables().front())};
  }
};

}  // namespace

Layers::Layers(const std::vector<std::int64_t>& sizes, std::uint64_t seed, at::Device device)
    : weights_(policies::make_mlp(sizes, seed)->weights()) {
  for (at::Tensor& weight : weights_) {
    weight = weight.detach().to(device).set_requires_grad(true);
  }
}

at::Tensor Layers::operator()(const at::Tensor& inputs) const {
  at::Tensor values = inputs;
  for (std::size_t index = 0; index < weights_.size(); index += 2) {
    if (index > 0) {
      values = values.is_cpu() ? QuickTanh::apply(values) : values.tanh_();
    }
    values = at::addmm(weights_[index + 1], values, weights_[index]);
  }
  return values;
}

Layers Layers::detached() const {
  Layers result = *this;
  for (at::Tensor& weight : result.weights_) {
    weight = weight.detach();
  }
  return result;
}

Layers Layers::frozen_copy() const {
  Layers result = detached();
  for (at::Tensor& weight : result.weights_) {
    weight = weight.clone();
  }
  return result;
}

std::vector<at::Tensor> weights_of(const std::vector<Layers>& networks) {
  std::vector<at::Tensor> weights;
  for (const Layers& network : networks) {
    weights.append_range(network.weights());
  }
  return weights;
}

}  // namespace rlbench::objectives

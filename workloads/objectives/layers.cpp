#include "workloads/objectives/layers.hpp"

#include <ATen/ops/addmm.h>

#include "workloads/policies/network.hpp"

namespace rlbench::objectives {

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
      values.tanh_();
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

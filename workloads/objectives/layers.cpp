#include "workloads/objectives/layers.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/tanh_backward.h>
#include <torch/csrc/autograd/custom_function.h>

#include "workloads/objectives/tanh_rows.hpp"
#include "workloads/policies/network.hpp"

namespace rlbench::objectives {
namespace {

std::span<float> floats_of(const at::Tensor& contiguous) {
  return {contiguous.mutable_data_ptr<float>(), static_cast<std::size_t>(contiguous.numel())};
}

/// Turns a fresh product of matrices into tanh(product + bias), in place.
struct BiasAndTanh : torch::autograd::Function<BiasAndTanh> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& product,
                            const at::Tensor& bias) {
    add_bias_and_tanh(floats_of(product), floats_of(bias.contiguous()));
    context->mark_dirty({product});
    context->save_for_backward({product});
    return product;
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& gradients) {
    const at::Tensor results = context->get_saved_variables().front();
    if (c10::GradMode::is_enabled()) {  // The gradients are to be differentiated in their turn.
      const at::Tensor of_product = at::tanh_backward(gradients.front(), results);
      return {of_product, of_product.sum(0)};
    }
    const at::Tensor of_product = at::empty_like(results);
    const at::Tensor of_bias = results.new_empty({results.size(1)});
    tanh_gradients(floats_of(results), floats_of(gradients.front().contiguous()),
                   floats_of(of_product), floats_of(of_bias));
    return {of_product, of_bias};
  }
};

bool is_float_on_cpu(const at::Tensor& tensor) {
  return tensor.is_cpu() && tensor.scalar_type() == at::kFloat;
}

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
    const at::Tensor& matrix = weights_[index];
    const at::Tensor& bias = weights_[index + 1];
    if (index + 2 == weights_.size()) {
      values = at::addmm(bias, values, matrix);
    } else if (is_float_on_cpu(matrix) && is_float_on_cpu(bias) && bias.dim() == 1 &&
               bias.numel() == matrix.size(-1)) {
      values = BiasAndTanh::apply(values.mm(matrix).contiguous(), bias);
    } else {
      values = at::addmm(bias, values, matrix).tanh_();
    }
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

#include "workloads/objectives/layers.hpp"

#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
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

/// Calls `work(first, count)` for spans of whole rows of a matrix's values, on LibTorch's threads.
/// at::parallel_for would use those only in code that is compiled for OpenMP.
void for_rows(const at::Tensor& matrix, const auto& work) {
  if (matrix.numel() == 0) {
    return;
  }
  const at::Tensor starts = matrix.select(1, 0);
  const std::int64_t columns = matrix.size(1);
  const auto* values = matrix.const_data_ptr<float>();
  const auto loop = [&](char** data, const std::int64_t* /*strides*/, std::int64_t rows,
                        std::int64_t /*one*/) {
    work(static_cast<std::size_t>(reinterpret_cast<float*>(*data) - values),
         static_cast<std::size_t>(rows * columns));
  };
  at::TensorIteratorConfig().add_const_input(starts).build().for_each(
      loop, 1 + (at::internal::GRAIN_SIZE / columns));
}

/// Turns a fresh product of matrices into tanh(product + bias), in place.
struct BiasAndTanh : torch::autograd::Function<BiasAndTanh> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& product,
                            const at::Tensor& bias) {
    const at::Tensor packed_bias = bias.contiguous();
    for_rows(product, [&](std::size_t first, std::size_t count) {
      add_bias_and_tanh(floats_of(product).subspan(first, count), floats_of(packed_bias));
    });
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
    const at::Tensor of_results = gradients.front().contiguous();
    const at::Tensor sums =
        results.new_zeros({at::get_num_threads(), results.size(1)}, at::kDouble);
    for_rows(results, [&](std::size_t first, std::size_t count) {
      const auto part = [&](const at::Tensor& all) { return floats_of(all).subspan(first, count); };
      // A thread of the caller's own pool has a number too, but does all the rows.
      const std::int64_t thread = at::get_thread_num() % sums.size(0);
      tanh_gradients(part(results), part(of_results), part(of_product),
                     {sums.mutable_data_ptr<double>() + (thread * sums.size(1)),
                      static_cast<std::size_t>(sums.size(1))});
    });
    return {of_product, sums.sum(0).to(at::kFloat)};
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

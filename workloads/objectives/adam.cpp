#include "workloads/objectives/adam.hpp"

#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <cmath>
#include <utility>

namespace rlbench::objectives {

Adam::Adam(const std::vector<at::Tensor>& weights, double learning_rate)
    : learning_rate_(learning_rate) {
  for (const at::Tensor& weight : weights) {
    moments_.push_back(
        {.weight = weight, .mean = at::zeros_like(weight), .mean_square = at::zeros_like(weight)});
  }
}

void Adam::step() {
  constexpr double mean_decay = 0.9;
  constexpr double square_decay = 0.999;
  constexpr double epsilon = 1e-8;
  const c10::AutoGradMode no_grad(false);
  for (auto& [weight, mean, mean_square, steps] : moments_) {
    const at::Tensor gradient = std::exchange(weight.mutable_grad(), at::Tensor());
    if (!gradient.defined()) {
      continue;
    }
    ++steps;
    mean.lerp_(gradient, 1 - mean_decay);
    mean_square.mul_(square_decay).addcmul_(gradient, gradient, 1 - square_decay);
    // Both averages start at zero, and these factors undo that bias.
    const double spread_bias = std::sqrt(1 - std::pow(square_decay, steps));
    const double mean_bias = 1 - std::pow(mean_decay, steps);
    weight.addcdiv_(mean, mean_square.sqrt().div_(spread_bias).add_(epsilon),
                    -learning_rate_ / mean_bias);
  }
}

}  // namespace rlbench::objectives

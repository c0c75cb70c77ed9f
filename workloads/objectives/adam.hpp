#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace rlbench::objectives {

/// Adam, with the defaults of torch.optim.Adam.
class Adam {
 public:
  Adam(const std::vector<at::Tensor>& weights, double learning_rate);

  /// Moves each weight that has a gradient, and clears the gradient.
  void step();

 private:
  struct Moments {
    at::Tensor weight;
    at::Tensor mean;
    at::Tensor mean_square;
    int steps = 0;
  };

  std::vector<Moments> moments_;
  double learning_rate_;
};

}  // namespace rlbench::objectives

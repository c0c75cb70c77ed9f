#pragma once

// Losses and training on LibTorch. Networks and a batch of float32 tensors go in, on any one
// device. Scalar losses come out, whose gradients lead to the networks' weights. This header has
// the networks.

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace rlbench::objectives {

/// Linear layers with tanh between them, and nothing after the last. Without layers, it returns its
/// input. Copies share their weights.
class Layers {
 public:
  Layers() = default;
  /// `sizes` runs from the inputs to the outputs. The weights are drawn as policies::make_mlp's.
  Layers(const std::vector<std::int64_t>& sizes, std::uint64_t seed, at::Device device = at::kCPU);
  /// Takes, for each layer, a matrix [inputs, outputs] and a bias.
  explicit Layers(std::vector<at::Tensor> weights) : weights_(std::move(weights)) {}

  /// From [N, inputs] to [N, outputs].
  [[nodiscard]] at::Tensor operator()(const at::Tensor& inputs) const;

  [[nodiscard]] const std::vector<at::Tensor>& weights() const { return weights_; }

  /// The same weights, which get no gradient through the result.
  [[nodiscard]] Layers detached() const;

  /// Separate weights of the same values that need no gradient, as for a target network.
  [[nodiscard]] Layers frozen_copy() const;

 private:
  std::vector<at::Tensor> weights_;
};

/// The weights of all the networks, in order.
[[nodiscard]] std::vector<at::Tensor> weights_of(const std::vector<Layers>& networks);

}  // namespace rlbench::objectives

#pragma once

#include <ATen/core/Tensor.h>

namespace rlbench::objectives {

/// Actions between -1 and 1: tanh of independent normal values. Actions are [N, A], and the
/// logarithms of their densities are [N].
class TanhNormal {
 public:
  /// `parameters` is an actor's output, [N, 2A]: the means, and then what softplus makes the
  /// standard deviations of. An output of 0 gives a deviation of 1.
  explicit TanhNormal(const at::Tensor& parameters);

  struct Draw {
    at::Tensor action;
    at::Tensor log_prob;
  };

  /// `noise` holds standard normal values, [N, A]. Gradients flow through the draw.
  [[nodiscard]] Draw draw(const at::Tensor& noise) const;
  /// The action of `draw` alone.
  [[nodiscard]] at::Tensor action(const at::Tensor& noise) const;

  [[nodiscard]] at::Tensor log_prob(const at::Tensor& action) const;

 private:
  /// The log density at tanh(`value`), where `value` is `deviations` away from the mean.
  [[nodiscard]] at::Tensor log_density(const at::Tensor& value, const at::Tensor& deviations) const;

  at::Tensor mean_;
  at::Tensor scale_;
};

}  // namespace rlbench::objectives

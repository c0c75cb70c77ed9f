#include "workloads/objectives/tanh_normal.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/softplus.h>

#include <cmath>
#include <numbers>

namespace rlbench::objectives {
namespace {

constexpr double least_scale = 0.01;
// In float32, tanh rounds to 1 from about 9 on, and the way back would be infinite.
constexpr double largest_action = 1 - 1e-6;

}  // namespace

TanhNormal::TanhNormal(const at::Tensor& parameters) {
  const auto halves = parameters.chunk(2, -1);
  // Operators are several times faster on contiguous values than on rows this short.
  mean_ = halves.at(0).contiguous();
  scale_ =
      at::softplus(halves.at(1).contiguous() + std::log(std::expm1(1 - least_scale))) + least_scale;
}

TanhNormal::Draw TanhNormal::draw(const at::Tensor& noise) const {
  const at::Tensor value = mean_.addcmul(scale_, noise);
  return {.action = value.tanh(), .log_prob = log_density(value, noise)};
}

at::Tensor TanhNormal::action(const at::Tensor& noise) const {
  return mean_.addcmul(scale_, noise).tanh();
}

at::Tensor TanhNormal::log_prob(const at::Tensor& action) const {
  const at::Tensor value = action.clamp(-largest_action, largest_action).atanh();
  return log_density(value, (value - mean_) / scale_);
}

at::Tensor TanhNormal::log_density(const at::Tensor& value, const at::Tensor& deviations) const {
  // The slope of tanh has the logarithm 2 (log 2 - x - softplus(-2x)), which cannot overflow.
  const double constant = (std::log(2 * std::numbers::pi) / 2) + (2 * std::numbers::ln2);
  const at::Tensor terms = (value + at::softplus(value * -2)) * 2 - scale_.log();
  return terms.addcmul(deviations, deviations, -0.5).sum(-1) -
         (constant * static_cast<double>(value.size(-1)));
}

}  // namespace rlbench::objectives

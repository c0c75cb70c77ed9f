#include <ATen/core/Tensor.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/empty.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/policies/network.hpp"

namespace rlbench::policies {
namespace {

class Mlp final : public Network {
 public:
  /// For each layer a matrix, [inputs, outputs], and a bias.
  explicit Mlp(std::vector<at::Tensor> weights) : weights_(std::move(weights)) {}

  [[nodiscard]] at::Tensor forward(const at::Tensor& observations) override {
    at::Tensor values = observations;
    for (std::size_t index = 0; index < weights_.size(); index += 2) {
      values = at::addmm(weights_[index + 1], values, weights_[index]);
      values.tanh_();
    }
    return values;
  }

  [[nodiscard]] std::vector<at::Tensor> weights() const override { return weights_; }

  [[nodiscard]] std::unique_ptr<Network> clone() const override {
    std::vector<at::Tensor> copies = weights_;
    for (at::Tensor& weight : copies) {
      weight = weight.detach().clone().set_requires_grad(weight.requires_grad());
    }
    return std::make_unique<Mlp>(std::move(copies));
  }

 private:
  std::vector<at::Tensor> weights_;
};

at::Tensor draw(at::IntArrayRef shape, double bound, envs::Random& random) {
  at::Tensor weight = at::empty(shape, at::kFloat);
  for (float& value :
       std::span(weight.mutable_data_ptr<float>(), static_cast<std::size_t>(weight.numel()))) {
    value = static_cast<float>(random.uniform(-bound, bound));
  }
  weight.set_requires_grad(true);
  return weight;
}

}  // namespace

std::shared_ptr<Network> make_mlp(const std::vector<std::int64_t>& sizes, std::uint64_t seed) {
  if (sizes.size() < 2 || std::ranges::min(sizes) < 1) {
    throw Error(fmt::format("an MLP cannot have the sizes {}", sizes),
                "give the inputs, any hidden layers and the outputs, each at least 1");
  }
  envs::Random random(seed);
  std::vector<at::Tensor> weights;
  for (std::size_t layer = 0; layer + 1 < sizes.size(); ++layer) {
    const double bound = 1 / std::sqrt(static_cast<double>(sizes[layer]));
    weights.push_back(draw({sizes[layer], sizes[layer + 1]}, bound, random));
    weights.push_back(draw({sizes[layer + 1]}, bound, random));
  }
  return std::make_shared<Mlp>(std::move(weights));
}

}  // namespace rlbench::policies

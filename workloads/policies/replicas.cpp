#include "workloads/policies/replicas.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/ops/cat.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

#include "lib/error/error.hpp"

namespace rlbench::policies {
namespace {

c10::Device parse_device(const std::string& name) {
  if (name == "cpu") {
    return c10::kCPU;
  }
  const int count = has_cuda() ? c10::impl::VirtualGuardImpl(c10::kCUDA).deviceCount() : 0;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (name == fmt::format("cuda:{}", ordinal)) {
      return {c10::kCUDA, static_cast<c10::DeviceIndex>(ordinal)};
    }
  }
  throw Error(fmt::format("there is no device '{}': {}", name,
                          has_cuda() ? fmt::format("LibTorch sees {} GPUs", count)
                                     : "this LibTorch has no CUDA"),
              "use cpu, or cuda:N with the LibTorch of environment-cuda.yml");
}

void move_to(const Network& network, c10::Device device) {
  for (const at::Tensor& weight : network.weights()) {
    weight.set_data(weight.detach().to(device));
  }
}

class Replicas final : public Network {
 public:
  Replicas(std::shared_ptr<Network> primary, std::vector<c10::Device> devices)
      : devices_(std::move(devices)),
        networks_{std::move(primary)},
        weights_(networks_[0]->weights()) {
    move_to(*networks_[0], devices_[0]);
    for (const c10::Device device : devices_ | std::views::drop(1)) {
      move_to(*networks_.emplace_back(networks_[0]->clone()), device);
    }
  }

  [[nodiscard]] at::Tensor forward(const at::Tensor& observations) override {
    follow_primary();
    // Every device has its work before the first is waited for.
    auto parts = observations.tensor_split(
        std::clamp<std::int64_t>(observations.size(0), 1, std::ssize(devices_)));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const at::Tensor staged = devices_[i].is_cuda() ? parts[i].pin_memory() : parts[i];
      // From a GPU, a copy that does not block goes to pinned memory.
      parts[i] = send(networks_[i]->forward(send(staged, devices_[i])), c10::kCPU);
    }
    for (const c10::Device device : devices_ | std::views::take(parts.size())) {
      const c10::impl::VirtualGuardImpl backend(device.type());
      backend.synchronizeStream(backend.getStream(device));
    }
    // Also frees the pinned memory, which a graph would otherwise keep.
    return at::cat(parts);
  }

  [[nodiscard]] std::vector<at::Tensor> weights() const override { return weights_; }

  [[nodiscard]] std::unique_ptr<Network> clone() const override {
    return std::make_unique<Replicas>(networks_[0]->clone(), devices_);
  }

 private:
  /// LibTorch counts the changes to a tensor.
  using Version = std::pair<std::int64_t, bool>;

  static at::Tensor send(const at::Tensor& tensor, c10::Device device) {
    return tensor.to(tensor.options().device(device), /*non_blocking=*/true);
  }

  static Version version_of(const at::Tensor& weight) {
    return {weight._version(), weight.requires_grad()};
  }

  /// The copies are made under autograd, which then carries the replicas' gradients back.
  void follow_primary() {
    if (std::ranges::equal(weights_, copied_, {}, version_of)) {
      return;
    }
    const c10::AutoGradMode with_grad(true);
    for (const auto& replica : networks_ | std::views::drop(1)) {
      const auto own = replica->weights();
      for (std::size_t i = 0; i < own.size(); ++i) {
        own[i].detach_().copy_(weights_.at(i));
      }
    }
    copied_.assign_range(weights_ | std::views::transform(version_of));
  }

  std::vector<c10::Device> devices_;
  /// One on each device.
  std::vector<std::shared_ptr<Network>> networks_;
  /// The first network's, and their versions when the others last took them.
  std::vector<at::Tensor> weights_;
  std::vector<Version> copied_;
};

}  // namespace

bool has_cuda() { return c10::impl::hasDeviceGuardImpl(c10::kCUDA); }

std::shared_ptr<Network> place(std::shared_ptr<Network> network,
                               std::span<const std::string> devices) {
  if (!network || devices.empty()) {
    throw Error(network ? "the network was given no device" : "there is no network to place",
                "pass a network and at least one device, such as cpu");
  }
  std::vector<c10::Device> parsed(std::from_range, devices | std::views::transform(parse_device));
  if (parsed.size() == 1 && parsed[0].is_cpu()) {
    move_to(*network, c10::kCPU);
    return network;
  }
  return std::make_shared<Replicas>(std::move(network), std::move(parsed));
}

}  // namespace rlbench::policies

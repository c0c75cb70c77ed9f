#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

namespace at {
class Tensor;
}

namespace rlbench::policies {

/// A LibTorch function from observations, [N, inputs], to actions, [N, outputs].
class Network {
 public:
  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  Network(Network&&) = delete;
  Network& operator=(Network&&) = delete;
  virtual ~Network() = default;

  [[nodiscard]] virtual at::Tensor forward(const at::Tensor& observations) = 0;

  /// The network's own parameters and buffers, always in the same order. Train it by changing them
  /// in place.
  [[nodiscard]] virtual std::vector<at::Tensor> weights() const = 0;

  /// Returns a copy that shares no weights with this one.
  [[nodiscard]] virtual std::unique_ptr<Network> clone() const = 0;
};

/// Makes a network of float32 linear layers, each followed by tanh. `sizes` runs from the inputs to
/// the outputs. The weights require grad, and are drawn from `seed` within torch.nn.Linear's
/// bounds.
[[nodiscard]] std::shared_ptr<Network> make_mlp(const std::vector<std::int64_t>& sizes,
                                                std::uint64_t seed);

/// Loads a module from torch.jit.save whose forward takes one tensor and returns one, in eval mode.
/// TorchScript is code: load only files that you trust.
[[nodiscard]] std::shared_ptr<Network> load_torchscript(const std::filesystem::path& file);

}  // namespace rlbench::policies

#include <fmt/format.h>
#include <torch/csrc/jit/serialization/import.h>

#include <exception>
#include <fstream>
#include <ranges>
#include <string>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/policies/network.hpp"

namespace rlbench::policies {
namespace {

class Script final : public Network {
 public:
  explicit Script(torch::jit::Module module) : module_(std::move(module)) {}

  [[nodiscard]] at::Tensor forward(const at::Tensor& observations) override {
    const c10::IValue result = module_.forward({observations});
    if (!result.isTensor()) {
      throw Error(fmt::format("the TorchScript module returned a {}", result.tagKind()),
                  "let its forward return one tensor: the actions");
    }
    return result.toTensor();
  }

  [[nodiscard]] std::vector<at::Tensor> weights() const override {
    std::vector<at::Tensor> all;
    all.reserve(module_.parameters().size() + module_.buffers().size());
    for (const at::Tensor& parameter : module_.parameters()) {
      all.push_back(parameter);
    }
    for (const at::Tensor& buffer : module_.buffers()) {
      all.push_back(buffer);
    }
    return all;
  }

  [[nodiscard]] std::unique_ptr<Network> clone() const override {
    const c10::AutoGradMode no_grad(false);  // Or the copies would be a graph on the originals.
    auto copy = std::make_unique<Script>(module_.clone());
    for (const auto& [theirs, ours] : std::views::zip(copy->weights(), weights())) {
      theirs.set_requires_grad(ours.requires_grad());
    }
    return copy;
  }

 private:
  torch::jit::Module module_;
};

torch::jit::Module read_module(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    throw os_error(fmt::format("read '{}'", file.string()));
  }
  try {
    return torch::jit::load(stream, at::kCPU);
  } catch (const std::exception& error) {
    const std::string cause = error.what();
    throw Error(fmt::format("'{}' is not a TorchScript module: {}", file.string(),
                            cause.substr(0, cause.find('\n'))),
                "write it with torch.jit.save(torch.jit.script(model), file), not torch.save");
  }
}

}  // namespace

std::shared_ptr<Network> load_torchscript(const std::filesystem::path& file) {
  torch::jit::Module module = read_module(file);
  if (!module.find_method("forward")) {
    throw Error(fmt::format("the module in '{}' has no forward method", file.string()),
                "give it one from observations to actions");
  }
  module.eval();
  return std::make_shared<Script>(std::move(module));
}

}  // namespace rlbench::policies

#pragma once

#include <memory>
#include <span>
#include <string>

#include "workloads/policies/network.hpp"

namespace rlbench::policies {

/// Whether this LibTorch was built with CUDA.
[[nodiscard]] bool has_cuda();

/// Moves `network` to the first of `devices`, such as "cuda:0", with a replica on each other one.
/// "cpu" may be repeated, to run the same code without GPUs.
///
/// The result takes and returns tensors on the CPU, by way of pinned memory, and gives each device
/// an equal share of the rows. Its weights are those of `network`: the replicas follow changes to
/// them, and gradients from all the devices arrive there. They do not see a change that bypasses
/// LibTorch's count of versions, as one through `data()` does. Only the weights move, so a
/// TorchScript module must keep its other tensors as buffers, and must not be frozen.
[[nodiscard]] std::shared_ptr<Network> place(std::shared_ptr<Network> network,
                                             std::span<const std::string> devices);

}  // namespace rlbench::policies

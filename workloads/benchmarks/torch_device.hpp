#pragma once

#include <ATen/Parallel.h>

#include <rlbench/harness.hpp>
#include <string>

#include "workloads/policies/replicas.hpp"

namespace rlbench::benchmarks {

/// Prepares LibTorch for a benchmark on `device`, which it returns. Skips if it cannot serve that.
inline std::string use_torch(State& state, const std::string& device) {
  if (device != "cpu" && !policies::has_cuda()) {
    state.skip("its LibTorch has no CUDA; build it in environment-cuda.yml");
  }
  // Layers this small gain little from LibTorch's threads, which would spin on the physics' cores.
  at::set_num_threads(1);
  return device;
}

}  // namespace rlbench::benchmarks

#pragma once

// The GPU's implementation of the block interface that launch.hpp describes.

#include <cstdint>
#include <cub/block/block_scan.cuh>

#include "workloads/kernels/cuda/status.cuh"
#include "workloads/kernels/runtime.hpp"

namespace rlbench::kernels::runtime {

template <int Threads>
struct Block {
  template <typename Value>
  struct Locals {
    Value own;

    __device__ __forceinline__ Value& operator[](int /*thread*/) { return own; }
  };

  __device__ __forceinline__ std::int64_t index() const { return blockIdx.x; }

  template <typename Work>
  __device__ __forceinline__ void each(const Work& work) const {
    work(static_cast<int>(threadIdx.x));
    __syncthreads();
  }

  template <typename Value>
  __device__ __forceinline__ Locals<Value> locals() const {
    return {};
  }

  template <typename Value, typename Operator>
  __device__ __forceinline__ Value scan(Locals<Value>& values, Value first, Operator op) const {
    using Scan = cub::BlockScan<Value, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage storage;
    Value total;
    Scan(storage).ExclusiveScan(values.own, values.own, first, op, total);
    // The next scan uses the same storage.
    __syncthreads();
    return total;
  }
};

template <typename Kernel>
__global__ void __launch_bounds__(Kernel::threads) run(const __grid_constant__ Kernel kernel) {
  Block<Kernel::threads> block;
  kernel(block);
}

template <typename Kernel>
void enqueue(const Kernel& kernel, int blocks) {
  run<<<static_cast<unsigned>(blocks), Kernel::threads>>>(kernel);
  check(cudaGetLastError(), "launch a kernel");
}

}  // namespace rlbench::kernels::runtime

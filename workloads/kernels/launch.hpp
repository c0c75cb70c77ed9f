#pragma once

// A kernel is a plain value with a constant `threads` and a call operator that is given one block:
//
//   block.index()                     which block of the grid this is
//   block.each(work)                  a phase: work(thread) on every thread, then a barrier
//   block.locals<T>()                 a T for each thread, which lasts from phase to phase
//   block.scan(locals, first, op)     an exclusive scan of them in place; returns their total
//
// Outside its phases a kernel writes no memory, and all threads take the same branches. Inside them
// it changes no variable from outside, other than its own locals. The same code can therefore run
// on a GPU, and phase by phase on the host.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

#include "workloads/kernels/runtime.hpp"

#ifdef __CUDACC__
#define RLBENCH_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define RLBENCH_HOST_DEVICE inline
#endif

// An array stays in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define RLBENCH_UNROLL _Pragma("unroll")
#else
#define RLBENCH_UNROLL
#endif

namespace rlbench::kernels {

/// The most bytes that one instruction loads or stores.
inline constexpr std::size_t widest_access = 16;

/// Neighbouring values that are loaded or stored at once.
template <typename Value, int Count>
struct alignas(std::min(sizeof(Value) * Count, std::size_t{widest_access})) Pack {
  std::array<Value, Count> values;

  RLBENCH_HOST_DEVICE Value& operator[](int i) { return values[static_cast<std::size_t>(i)]; }
  RLBENCH_HOST_DEVICE const Value& operator[](int i) const {
    return values[static_cast<std::size_t>(i)];
  }

  /// Loads a Pack from `address`, which must be aligned as a Pack is.
  RLBENCH_HOST_DEVICE static Pack load(const Value* address) {
    return *reinterpret_cast<const Pack*>(address);
  }
  RLBENCH_HOST_DEVICE void store(Value* address) const {
    *reinterpret_cast<Pack*>(address) = *this;
  }
};

[[nodiscard]] inline bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

[[nodiscard]] constexpr std::int64_t divide_up(std::int64_t count, std::int64_t by) {
  return (count / by) + (count % by == 0 ? 0 : 1);
}

template <typename Kernel>
void launch(const Kernel& kernel, std::int64_t blocks) {
  if (blocks > std::numeric_limits<int>::max()) {
    throw std::length_error("the batch needs " + std::to_string(blocks) +
                            " blocks, more than a grid holds; split it");
  }
  // CUDA takes an empty grid for an error.
  if (blocks > 0) {
    runtime::enqueue(kernel, static_cast<int>(blocks));
  }
}

/// Calls `work(item)` on a thread for each item.
template <typename Work>
struct ForEach {
  static constexpr int threads = 256;
  Work work;
  std::int64_t items;

  template <typename Block>
  RLBENCH_HOST_DEVICE void operator()(Block& block) const {
    block.each([&](int thread) {
      if (const std::int64_t item = (block.index() * threads) + thread; item < items) {
        work(item);
      }
    });
  }
};

template <typename Work>
void launch_for_each(const Work& work, std::int64_t items) {
  launch(ForEach<Work>{.work = work, .items = items}, divide_up(items, ForEach<Work>::threads));
}

}  // namespace rlbench::kernels

#pragma once

// The usual way to update a tree on a GPU, as TorchRL does: one thread writes the leaves in order,
// and then a launch for each level recomputes all of its nodes.

#include <cstdint>

#include "workloads/kernels/launch.hpp"

namespace rlbench::gpu_check {

template <typename Value>
struct WriteInOrder {
  static constexpr int threads = 1;
  Value* leaves;
  const std::int64_t* indices;
  const Value* values;
  std::int64_t count;

  template <typename Block>
  RLBENCH_HOST_DEVICE void operator()(Block& block) const {
    block.each([&](int /*thread*/) {
      for (std::int64_t i = 0; i < count; ++i) {
        leaves[indices[i]] = values[i];
      }
    });
  }
};

template <typename Value>
struct RebuildLevel {
  Value* nodes;
  std::int64_t first;
  bool sums;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    const std::int64_t node = first + item;
    const Value left = nodes[2 * node];
    const Value right = nodes[(2 * node) + 1];
    const Value least = right < left ? right : left;
    nodes[node] = sums ? left + right : least;
  }
};

}  // namespace rlbench::gpu_check

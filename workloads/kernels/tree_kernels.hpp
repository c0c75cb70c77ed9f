#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "workloads/kernels/launch.hpp"
#include "workloads/kernels/trees.hpp"

namespace rlbench::kernels {

inline constexpr int no_writer = -1;

template <typename Value>
RLBENCH_HOST_DEVICE Node<Value> empty_node() {
  return {.sum = 0, .min = std::numeric_limits<Value>::max()};
}

template <typename Value>
RLBENCH_HOST_DEVICE Node<Value> join(Node<Value> left, Node<Value> right) {
  return {.sum = left.sum + right.sum, .min = std::fmin(left.min, right.min)};
}

/// Returns a number in [0, 1): output `draw` of a SplitMix64 generator, whose state starts at the
/// scrambled seed.
RLBENCH_HOST_DEVICE double uniform(std::uint64_t seed, std::int64_t draw) {
  const auto scramble = [](std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31U);
  };
  const auto state = scramble(seed) + (static_cast<std::uint64_t>(draw + 1) * 0x9e3779b97f4a7c15);
  return static_cast<double>(scramble(state) >> 11U) * 0x1p-53;
}

template <typename Value>
struct Tree {
  Node<Value>* nodes;
  std::int64_t size;
  int depth;

  [[nodiscard]] RLBENCH_HOST_DEVICE std::int64_t capacity() const {
    return std::int64_t{1} << depth;
  }

  [[nodiscard]] RLBENCH_HOST_DEVICE Pack<Node<Value>, 2> children(std::int64_t node) const {
    return Pack<Node<Value>, 2>::load(nodes + (2 * node));
  }

  /// Recomputes the nearest ancestors of `node`, `Most` or `levels` of them, whichever is fewer.
  /// It reads only the level of `node`, so threads whose paths meet write equal values there.
  template <int Most>
  RLBENCH_HOST_DEVICE void climb(std::int64_t node, int levels) const {
    if constexpr (Most > 1) {
      if (levels < Most) {
        climb<Most - 1>(node, levels);
        return;
      }
    }
    // In this order the thread's own path is first on every level, so no register is chosen at run
    // time. Joins are commutative, and so give the same in any thread's order.
    constexpr int parents = 1 << (Most - 1);
    Pack<Node<Value>, parents> row{};
    RLBENCH_UNROLL
    for (int i = 0; i < parents; ++i) {
      const auto pair = children((node >> 1) ^ i);
      row[i] = join(pair[0], pair[1]);
    }
    RLBENCH_UNROLL
    for (int level = 1; level <= Most; ++level) {
      nodes[node >> level] = row[0];
      RLBENCH_UNROLL
      for (int i = 0; i < parents / 2; ++i) {
        if (i < (parents >> level)) {
          row[i] = join(row[2 * i], row[(2 * i) + 1]);
        }
      }
    }
  }
};

/// Empties a tree. An item is a node.
template <typename Value>
struct ClearTree {
  Tree<Value> tree;
  int* writers;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t node) const {
    tree.nodes[node] = empty_node<Value>();
    if (node < tree.size) {
      writers[node] = no_writer;
    }
  }
};

/// The steps of an update. Every item of the batch must finish one before any begins the next.
template <typename Value>
struct Update {
  Tree<Value> tree;
  int* writers;
  const std::int64_t* indices;
  const Value* values;
  bool one_value;
  PriorityTransform<Value> transform;

  /// The leaf that `item` sets, or a negative number if the item is to be skipped.
  [[nodiscard]] RLBENCH_HOST_DEVICE std::int64_t leaf_of(std::int64_t item) const {
    const std::int64_t leaf = indices[item];
    return leaf < tree.size ? leaf : -1;
  }

  RLBENCH_HOST_DEVICE void claim(std::int64_t item, std::int64_t leaf) const {
    if (leaf >= 0) {
#ifdef __CUDA_ARCH__
      atomicMax(writers + leaf, static_cast<int>(item));
#else
      writers[leaf] = std::max(writers[leaf], static_cast<int>(item));
#endif
    }
  }

  RLBENCH_HOST_DEVICE void write(std::int64_t item, std::int64_t leaf) const {
    if (leaf < 0) {
      return;
    }
    const Value given = values[one_value ? 0 : item] + transform.epsilon;
    if (writers[leaf] == item) {
      const Value value = transform.alpha == 1 ? given : std::pow(given, transform.alpha);
      tree.nodes[tree.capacity() + leaf] = {.sum = value, .min = value};
    }
  }

  /// Recomputes up to `Levels` nodes of the leaf's path, above the `height` levels that are done.
  template <int Levels>
  RLBENCH_HOST_DEVICE void climb(std::int64_t leaf, int height) const {
    if (leaf < 0) {
      return;
    }
    tree.template climb<Levels>((tree.capacity() + leaf) >> height, tree.depth - height);
    if (height == 0) {
      writers[leaf] = no_writer;
    }
  }
};

/// Applies a batch that fits one block in one launch, with barriers between the steps.
template <typename Value>
struct UpdateInBlock {
  static constexpr int threads = 256;
  /// A barrier is cheap, so a step reads no more than one memory sector of float nodes.
  static constexpr int levels = 2;
  Update<Value> update;
  std::int64_t items;

  template <typename Block>
  RLBENCH_HOST_DEVICE void operator()(Block& block) const {
    auto leaves = block.template locals<std::int64_t>();
    block.each([&](int thread) {
      leaves[thread] = thread < items ? update.leaf_of(thread) : -1;
      update.claim(thread, leaves[thread]);
    });
    block.each([&](int thread) { update.write(thread, leaves[thread]); });
    for (int height = 0; height < update.tree.depth; height += levels) {
      block.each([&](int thread) { update.template climb<levels>(leaves[thread], height); });
    }
  }
};

// A larger batch takes a launch for each step.

template <typename Value>
struct ClaimLeaves {
  Update<Value> update;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    update.claim(item, update.leaf_of(item));
  }
};

template <typename Value>
struct WriteLeaves {
  Update<Value> update;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    update.write(item, update.leaf_of(item));
  }
};

template <typename Value>
struct ClimbPaths {
  /// A launch is costly, so a step reads a whole cache line of float nodes.
  static constexpr int levels = 4;
  Update<Value> update;
  int height;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    update.template climb<levels>(update.leaf_of(item), height);
  }
};

/// Recomputes the levels near the root. Many items share each path there, so an item is a node of
/// the level.
template <typename Value>
struct ClimbLevel {
  Tree<Value> tree;
  int height;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    tree.template climb<ClimbPaths<Value>::levels>((tree.capacity() >> height) + item,
                                                   tree.depth - height);
  }
};

template <typename Value>
struct QueryRanges {
  Tree<Value> tree;
  const std::int64_t* firsts;
  const std::int64_t* lasts;
  Node<Value>* results;

  [[nodiscard]] RLBENCH_HOST_DEVICE std::int64_t node_at(std::int64_t leaf) const {
    const std::int64_t below_end = leaf < tree.size ? leaf : tree.size;
    return tree.capacity() + (below_end < 0 ? 0 : below_end);
  }

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    auto result = empty_node<Value>();
    std::int64_t first = node_at(firsts[item]);
    for (std::int64_t last = node_at(lasts[item]); first < last; first >>= 1, last >>= 1) {
      if ((first & 1) != 0) {
        result = join(result, tree.nodes[first++]);
      }
      if ((last & 1) != 0) {
        result = join(result, tree.nodes[--last]);
      }
    }
    results[item] = result;
  }
};

template <typename Value>
struct SearchPrefixes {
  Tree<Value> tree;
  const Value* masses;
  std::int64_t* indices;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    Value mass = masses[item];
    if (mass > tree.nodes[1].sum) {
      indices[item] = tree.size;
      return;
    }
    std::int64_t node = 1;
    for (int level = 0; level < tree.depth; ++level) {
      node *= 2;
      if (const Value left = tree.nodes[node].sum; mass > left) {
        mass -= left;
        ++node;
      }
    }
    indices[item] = node - tree.capacity();
  }
};

template <typename Value>
struct SampleLeaves {
  Tree<Value> tree;
  std::uint64_t seed;
  Value beta;
  std::int64_t* indices;
  Value* weights;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    const Node<Value> root = tree.nodes[1];
    // A float has too few values to reach each of 10^7 leaves.
    double mass = uniform(seed, item) * static_cast<double>(root.sum);
    std::int64_t node = 1;
    Value value = root.sum;
    for (int level = 0; level < tree.depth; ++level) {
      const auto children = tree.children(node);
      const auto left = static_cast<double>(children[0].sum);
      // Neither rounding nor a mass of 0 may lead into a subtree with nothing in it.
      const bool right = children[1].sum > 0 && (mass > left || left <= 0);
      mass -= right ? left : 0;
      value = right ? children[1].sum : children[0].sum;
      node = (2 * node) + (right ? 1 : 0);
    }
    indices[item] = node - tree.capacity();
    weights[item] = root.min > 0 && root.sum > 0 ? std::pow(value / root.min, -beta)
                                                 : std::numeric_limits<Value>::quiet_NaN();
  }
};

}  // namespace rlbench::kernels

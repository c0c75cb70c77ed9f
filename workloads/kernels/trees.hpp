#pragma once

#include <cstdint>

#include "workloads/kernels/memory.hpp"

namespace rlbench::kernels {

/// A node of both trees, so that one access serves the two.
template <typename Value>
struct alignas(2 * sizeof(Value)) Node {
  Value sum;
  Value min;

  bool operator==(const Node&) const = default;
};

/// How a priority becomes a leaf: (priority + epsilon)^alpha.
template <typename Value>
struct PriorityTransform {
  Value alpha = 1;
  Value epsilon = 0;
};

/// A sum tree and a min tree over the same leaves, on the device, in float or double. Leaves that
/// were never set count as 0 in sums, and as the largest finite value in minima. Methods queue
/// their work and return.
template <typename Value>
class Trees {
 public:
  explicit Trees(std::int64_t size);

  /// Sets a leaf for each index; a single value serves them all. The last duplicate wins, and an
  /// index that names no leaf is skipped.
  void update(Span<const std::int64_t> indices, Span<const Value> values,
              PriorityTransform<Value> transform = {});

  /// Finds the sum and the minimum of the leaves in each [first, last).
  void query(Span<const std::int64_t> firsts, Span<const std::int64_t> lasts,
             Span<Node<Value>> results) const;

  /// Finds the first leaf whose inclusive prefix sum reaches each mass, or the size when none does.
  /// As on the CPU, rounding can reach an empty leaf, even beyond the size.
  void search(Span<const Value> masses, Span<std::int64_t> indices) const;

  /// Draws leaves independently, in proportion to their values, with the weights
  /// (leaf / least leaf)^-beta. Give each call a new seed. It never draws a leaf of 0, unless all
  /// are; but with such a leaf, or with none set, the weights are NaN. An epsilon prevents that.
  void sample(std::uint64_t seed, Value beta, Span<std::int64_t> indices,
              Span<Value> weights) const;

  /// All the nodes. The root is at 1, and the leaves are the second half.
  [[nodiscard]] Span<const Node<Value>> nodes() const { return nodes_.span(); }

 private:
  std::int64_t size_;
  int depth_;
  Buffer<Node<Value>> nodes_;
  /// For each leaf, the last position in the batch that names it. Between updates all are -1.
  Buffer<int> writers_;
};

}  // namespace rlbench::kernels

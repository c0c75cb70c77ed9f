#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "workloads/replay/mapped_memory.hpp"

namespace rlbench::replay {

enum class Reduction : std::uint8_t { sum, min };

/// Keeps the sums or minima of ranges of `size` floats or doubles. The root is node 1, node n has
/// the children 2n and 2n + 1, and leaf i is node `capacity() + i`. A parent is always recomputed
/// from its children, so the leaves alone decide every result, whatever the order of the updates.
/// A call with a bad index or spans of unequal lengths throws, and changes nothing.
template <typename Value, Reduction Kind>
class SegmentTree {
 public:
  static constexpr Value identity = Kind == Reduction::sum ? 0 : std::numeric_limits<Value>::max();

  /// Every leaf starts as `identity`.
  explicit SegmentTree(std::int64_t size);

  [[nodiscard]] std::int64_t size() const { return size_; }

  /// The smallest power of two strictly greater than the size.
  [[nodiscard]] std::int64_t capacity() const { return capacity_; }

  [[nodiscard]] Value at(std::int64_t index) const;
  void at(std::span<const std::int64_t> indices, std::span<Value> results) const;

  /// Reduces the leaves from `begin` up to, but without, `end`.
  [[nodiscard]] Value query(std::int64_t begin, std::int64_t end) const;
  void query(std::span<const std::int64_t> begins, std::span<const std::int64_t> ends,
             std::span<Value> results) const;

  /// Assigns leaves. Where an index is repeated, its last value wins.
  void update(std::span<const std::int64_t> indices, std::span<const Value> values);
  void update(std::span<const std::int64_t> indices, Value value);

  [[nodiscard]] std::span<const Value> leaves() const;
  void load(std::span<const Value> values);

  /// A copy of all `2 * capacity()` nodes. The unused ones hold `identity`.
  [[nodiscard]] std::vector<Value> nodes() const;

  /// The first leaf whose inclusive prefix sum is at least `mass`: 0 if that is NaN or not
  /// positive, and `size()` if it exceeds the total. Rounding can reach an empty leaf, even beyond
  /// the size.
  [[nodiscard]] std::int64_t scan_lower_bound(Value mass) const
    requires(Kind == Reduction::sum);
  void scan_lower_bound(std::span<const Value> masses, std::span<std::int64_t> indices) const
    requires(Kind == Reduction::sum);

 private:
  [[nodiscard]] Value* tree() const { return reinterpret_cast<Value*>(memory_.data()); }
  /// The nodes at this height above the leaves that cover at least one leaf.
  [[nodiscard]] std::span<Value> level(int height) const;
  [[nodiscard]] int root_height() const;
  void check(std::span<const std::int64_t> indices) const;
  void recompute_above(std::span<const std::int64_t> indices);
  void recompute_from(int height);

  std::int64_t size_;
  std::int64_t capacity_;
  // Up to half of the nodes cover no leaf. They are never written, so memory grows with the size
  // rather than with the capacity.
  MappedMemory memory_;
};

template <typename Value>
using SumTree = SegmentTree<Value, Reduction::sum>;

template <typename Value>
using MinTree = SegmentTree<Value, Reduction::min>;

}  // namespace rlbench::replay

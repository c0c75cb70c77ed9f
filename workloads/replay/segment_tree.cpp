#include "workloads/replay/segment_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#include "lib/error/error.hpp"

namespace rlbench::replay {
namespace {

// Nodes are numbered in 32 bits during a scan, so that four fit in a vector register.
constexpr std::int64_t largest_size = (std::int64_t{1} << 30U) - 1;

// This many masses descend together, a level at a time. Their reads do not depend on each other, so
// their cache misses overlap.
constexpr std::size_t descents = 256;

// Recomputing a node in a sweep of its level is about this much cheaper than visiting it alone.
constexpr std::size_t sweep_advantage = 4;

std::int64_t capacity_for(std::int64_t size) {
  if (size < 1 || size > largest_size) {
    throw Error(fmt::format("a segment tree cannot have {} leaves", size),
                fmt::format("give it between 1 and {}", largest_size));
  }
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(size) + 1));
}

void check_lengths(std::size_t expected, std::size_t given) {
  if (given != expected) {
    throw Error(fmt::format("a segment tree got {} values where it needs {}", given, expected),
                "pass spans of equal lengths");
  }
}

template <Reduction Kind, typename Value>
Value combine(Value left, Value right) {
  if constexpr (Kind == Reduction::sum) {
    return left + right;
  } else {
    return std::min(left, right);
  }
}

}  // namespace

template <typename Value, Reduction Kind>
SegmentTree<Value, Kind>::SegmentTree(std::int64_t size)
    : size_(size),
      capacity_(capacity_for(size)),
      memory_(2 * static_cast<std::size_t>(capacity_) * sizeof(Value)) {
  if constexpr (Kind == Reduction::min) {
    for (int height = 0; height <= root_height(); ++height) {
      const auto used = level(height);
      // The last one's sibling is read too.
      std::fill_n(used.data(), used.size() + (used.size() % 2), identity);
    }
  }
}

template <typename Value, Reduction Kind>
std::span<Value> SegmentTree<Value, Kind>::level(int height) const {
  return {tree() + (capacity_ >> height), static_cast<std::size_t>((size_ - 1) >> height) + 1};
}

template <typename Value, Reduction Kind>
int SegmentTree<Value, Kind>::root_height() const {
  return std::countr_zero(static_cast<std::uint64_t>(capacity_));
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::check(std::span<const std::int64_t> indices) const {
  for (const std::int64_t index : indices) {
    if (index < 0 || index >= size_) {
      throw Error(fmt::format("a segment tree of {} leaves has no leaf {}", size_, index),
                  "pass indices from 0 to below its size");
    }
  }
}

template <typename Value, Reduction Kind>
Value SegmentTree<Value, Kind>::at(std::int64_t index) const {
  check({&index, 1});
  return tree()[capacity_ + index];
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::at(std::span<const std::int64_t> indices,
                                  std::span<Value> results) const {
  check_lengths(indices.size(), results.size());
  check(indices);
  const Value* const leaf = tree() + capacity_;
  std::ranges::transform(indices, results.begin(), [&](std::int64_t index) { return leaf[index]; });
}

template <typename Value, Reduction Kind>
Value SegmentTree<Value, Kind>::query(std::int64_t begin, std::int64_t end) const {
  if (begin < 0 || begin > end || end > size_) {
    throw Error(fmt::format("a segment tree of {} leaves has no range [{}, {})", size_, begin, end),
                "pass 0 <= begin <= end <= size");
  }
  if (end - begin == size_) {
    return tree()[1];
  }
  Value result = identity;
  for (begin += capacity_, end += capacity_; begin < end; begin /= 2, end /= 2) {
    if (begin % 2 == 1) {
      result = combine<Kind>(result, tree()[begin++]);
    }
    if (end % 2 == 1) {
      result = combine<Kind>(result, tree()[--end]);
    }
  }
  return result;
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::query(std::span<const std::int64_t> begins,
                                     std::span<const std::int64_t> ends,
                                     std::span<Value> results) const {
  check_lengths(begins.size(), ends.size());
  check_lengths(begins.size(), results.size());
  for (std::size_t i = 0; i < begins.size(); ++i) {
    results[i] = query(begins[i], ends[i]);
  }
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::update(std::span<const std::int64_t> indices,
                                      std::span<const Value> values) {
  check_lengths(indices.size(), values.size());
  check(indices);
  Value* const leaf = tree() + capacity_;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    leaf[indices[i]] = values[i];
  }
  recompute_above(indices);
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::update(std::span<const std::int64_t> indices, Value value) {
  check(indices);
  Value* const leaf = tree() + capacity_;
  for (const std::int64_t index : indices) {
    leaf[index] = value;
  }
  recompute_above(indices);
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::recompute_above(std::span<const std::int64_t> indices) {
  int height = 1;
  for (; height <= root_height() && level(height).size() > sweep_advantage * indices.size();
       ++height) {
    const Value* const children = level(height - 1).data();
    Value* const parents = level(height).data();
    for (const std::int64_t index : indices) {
      const std::int64_t parent = index >> height;
      parents[parent] = combine<Kind>(children[2 * parent], children[(2 * parent) + 1]);
    }
  }
  recompute_from(height);
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::recompute_from(int height) {
  for (; height <= root_height(); ++height) {
    const Value* const children = level(height - 1).data();
    const auto parents = level(height);
    for (std::size_t parent = 0; parent < parents.size(); ++parent) {
      parents[parent] = combine<Kind>(children[2 * parent], children[(2 * parent) + 1]);
    }
  }
}

template <typename Value, Reduction Kind>
std::span<const Value> SegmentTree<Value, Kind>::leaves() const {
  return level(0);
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::load(std::span<const Value> values) {
  check_lengths(leaves().size(), values.size());
  std::ranges::copy(values, level(0).begin());
  recompute_from(1);
}

template <typename Value, Reduction Kind>
std::vector<Value> SegmentTree<Value, Kind>::nodes() const {
  std::vector<Value> all(2 * static_cast<std::size_t>(capacity_), identity);
  for (int height = 0; height <= root_height(); ++height) {
    std::ranges::copy(level(height), all.begin() + (capacity_ >> height));
  }
  return all;
}

template <typename Value, Reduction Kind>
std::int64_t SegmentTree<Value, Kind>::scan_lower_bound(Value mass) const
  requires(Kind == Reduction::sum)
{
  if (mass > tree()[1]) {
    return size_;
  }
  std::int64_t node = 1;
  while (node < capacity_) {
    node *= 2;
    if (const Value left = tree()[node]; mass > left) {
      mass -= left;
      ++node;
    }
  }
  return node - capacity_;
}

template <typename Value, Reduction Kind>
void SegmentTree<Value, Kind>::scan_lower_bound(std::span<const Value> masses,
                                                std::span<std::int64_t> indices) const
  requires(Kind == Reduction::sum)
{
  check_lengths(masses.size(), indices.size());
  const Value* const sums = tree();
  std::array<Value, descents> rest{};
  std::array<std::int32_t, descents> node{};
  for (std::size_t first = 0; first < masses.size(); first += descents) {
    const std::size_t count = std::min(descents, masses.size() - first);
    std::ranges::copy(masses.subspan(first, count), rest.begin());
    node.fill(1);
    for (int height = root_height(); height > 0; --height) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::int32_t child = 2 * node[i];
        const Value left = sums[child];
        const bool right = rest[i] > left;
        rest[i] -= right ? left : Value{0};
        node[i] = child + static_cast<std::int32_t>(right);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      indices[first + i] = masses[first + i] > sums[1] ? size_ : node[i] - capacity_;
    }
  }
}

template class SegmentTree<float, Reduction::sum>;
template class SegmentTree<double, Reduction::sum>;
template class SegmentTree<float, Reduction::min>;
template class SegmentTree<double, Reduction::min>;

}  // namespace rlbench::replay

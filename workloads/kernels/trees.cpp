#include "workloads/kernels/trees.hpp"

#include <bit>
#include <limits>
#include <stdexcept>
#include <string>

#include "workloads/kernels/tree_kernels.hpp"

namespace rlbench::kernels {
namespace {

// Far more than any device holds, and few enough that no count of nodes or bytes overflows.
constexpr std::int64_t most_leaves = std::int64_t{1} << 48;

/// The capacity is the smallest power of two above the size.
int depth_for(std::int64_t size) {
  if (size < 1 || size > most_leaves) {
    throw std::invalid_argument("a tree cannot have " + std::to_string(size) +
                                " leaves; give it at least 1, and no more than memory holds");
  }
  return std::bit_width(static_cast<std::uint64_t>(size));
}

template <typename Value>
Tree<Value> view(const Buffer<Node<Value>>& nodes, std::int64_t size, int depth) {
  return {.nodes = nodes.span().data(), .size = size, .depth = depth};
}

}  // namespace

template <typename Value>
Trees<Value>::Trees(std::int64_t size)
    : size_(size), depth_(depth_for(size)), nodes_(std::int64_t{2} << depth_), writers_(size) {
  launch_for_each(
      ClearTree<Value>{.tree = view(nodes_, size_, depth_), .writers = writers_.span().data()},
      nodes_.size());
}

template <typename Value>
void Trees<Value>::update(Span<const std::int64_t> indices, Span<const Value> values,
                          PriorityTransform<Value> transform) {
  const std::int64_t items = indices.size();
  if (values.size() != 1) {
    expect_size("values", values.size(), items);
  }
  if (items > std::numeric_limits<int>::max()) {
    throw std::length_error("an update cannot have " + std::to_string(items) +
                            " indices; split it into batches of under 2^31");
  }
  const Update<Value> steps{.tree = view(nodes_, size_, depth_),
                            .writers = writers_.span().data(),
                            .indices = indices.data(),
                            .values = values.data(),
                            .one_value = values.size() == 1,
                            .transform = transform};
  if (items <= UpdateInBlock<Value>::threads) {
    launch(UpdateInBlock<Value>{.update = steps, .items = items}, items > 0 ? 1 : 0);
    return;
  }
  launch_for_each(ClaimLeaves<Value>{steps}, items);
  launch_for_each(WriteLeaves<Value>{steps}, items);
  for (int height = 0; height < depth_; height += ClimbPaths<Value>::levels) {
    if (const std::int64_t width = steps.tree.capacity() >> height; height > 0 && width < items) {
      launch_for_each(ClimbLevel<Value>{.tree = steps.tree, .height = height}, width);
    } else {
      launch_for_each(ClimbPaths<Value>{.update = steps, .height = height}, items);
    }
  }
}

template <typename Value>
void Trees<Value>::query(Span<const std::int64_t> firsts, Span<const std::int64_t> lasts,
                         Span<Node<Value>> results) const {
  expect_size("lasts", lasts.size(), firsts.size());
  expect_size("results", results.size(), firsts.size());
  launch_for_each(QueryRanges<Value>{.tree = view(nodes_, size_, depth_),
                                     .firsts = firsts.data(),
                                     .lasts = lasts.data(),
                                     .results = results.data()},
                  firsts.size());
}

template <typename Value>
void Trees<Value>::search(Span<const Value> masses, Span<std::int64_t> indices) const {
  expect_size("indices", indices.size(), masses.size());
  launch_for_each(
      SearchPrefixes<Value>{
          .tree = view(nodes_, size_, depth_), .masses = masses.data(), .indices = indices.data()},
      masses.size());
}

template <typename Value>
void Trees<Value>::sample(std::uint64_t seed, Value beta, Span<std::int64_t> indices,
                          Span<Value> weights) const {
  expect_size("weights", weights.size(), indices.size());
  launch_for_each(SampleLeaves<Value>{.tree = view(nodes_, size_, depth_),
                                      .seed = seed,
                                      .beta = beta,
                                      .indices = indices.data(),
                                      .weights = weights.data()},
                  indices.size());
}

template class Trees<float>;
template class Trees<double>;

}  // namespace rlbench::kernels

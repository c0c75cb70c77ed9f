#pragma once

// The answers that the kernels are held to. The program has them from plain loops, so that it needs
// no library; the tests have them from the workloads' CPU versions.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "workloads/kernels/trees.hpp"

namespace rlbench::gpu_check {

template <typename Value>
struct TreeCase {
  std::int64_t size = 0;
  /// Assignments to leaves, in order. Every sum of the values is exact.
  std::vector<std::int64_t> indices;
  std::vector<Value> values;
  std::vector<std::int64_t> firsts;
  std::vector<std::int64_t> lasts;
  std::vector<Value> masses;
};

template <typename Value>
struct TreeAnswers {
  std::vector<kernels::Node<Value>> nodes;
  std::vector<kernels::Node<Value>> ranges;
  std::vector<std::int64_t> found;
};

template <typename Value>
[[nodiscard]] TreeAnswers<Value> answer(const TreeCase<Value>& asked);

template <typename Value>
struct EstimatorCase {
  std::vector<Value> rewards;
  std::vector<Value> values;
  std::vector<Value> next_values;
  std::vector<std::uint8_t> done;
  std::vector<std::uint8_t> terminated;
  std::size_t rows = 1;
  Value gamma = 1;
  Value lambda = 1;
};

template <typename Value>
struct Estimates {
  std::vector<Value> advantages;
  std::vector<Value> targets;
  std::vector<Value> returns;
};

template <typename Value>
[[nodiscard]] Estimates<Value> answer(const EstimatorCase<Value>& asked);

struct PaddingCase {
  std::vector<std::int64_t> offsets;
  std::int64_t frame_bytes = 1;
  std::vector<std::byte> unpadded;
};

struct Padded {
  std::vector<std::byte> frames;
  std::vector<std::uint8_t> mask;
};

[[nodiscard]] Padded answer(const PaddingCase& asked);

}  // namespace rlbench::gpu_check

// The references of the kernels' checks, from the code that the CPU benchmarks run.

#include <algorithm>
#include <ranges>
#include <span>

#include "apps/gpu_check/reference.hpp"
#include "workloads/replay/segment_tree.hpp"
#include "workloads/trajectories/keys.hpp"
#include "workloads/trajectories/layout.hpp"
#include "workloads/value/estimators.hpp"

namespace rlbench::gpu_check {
namespace {

std::span<const bool> as_flags(const std::vector<std::uint8_t>& bytes) {
  return {reinterpret_cast<const bool*>(bytes.data()), bytes.size()};
}

}  // namespace

template <typename Value>
TreeAnswers<Value> answer(const TreeCase<Value>& asked) {
  replay::SumTree<Value> sums(asked.size);
  replay::MinTree<Value> minima(asked.size);
  sums.update(asked.indices, asked.values);
  minima.update(asked.indices, asked.values);
  TreeAnswers<Value> answers;
  for (const auto& [sum, min] : std::views::zip(sums.nodes(), minima.nodes())) {
    answers.nodes.push_back({.sum = sum, .min = min});
  }
  for (const auto& [first, last] : std::views::zip(asked.firsts, asked.lasts)) {
    answers.ranges.push_back({.sum = sums.query(first, last), .min = minima.query(first, last)});
  }
  answers.found.resize(asked.masses.size());
  sums.scan_lower_bound(asked.masses, answers.found);
  return answers;
}

template <typename Value>
Estimates<Value> answer(const EstimatorCase<Value>& asked) {
  const value::Steps<Value> steps{
      .extents = {.rows = asked.rows, .steps = asked.rewards.size() / asked.rows},
      .rewards = asked.rewards,
      .values = asked.values,
      .next_values = asked.next_values,
      .done = as_flags(asked.done),
      .terminated = as_flags(asked.terminated)};
  const value::Discount discount{.gamma = asked.gamma, .lambda = asked.lambda};
  const std::vector<Value> zeros(asked.rewards.size());
  Estimates<Value> result{.advantages = zeros, .targets = zeros, .returns = zeros};
  value::gae<Value>(steps, discount, result.advantages, result.targets);
  if (asked.lambda == 0) {
    value::td0<Value>(steps, discount.gamma, result.returns);
  } else {
    value::td_lambda<Value>(steps, discount, result.returns);
  }
  return result;
}

Padded answer(const PaddingCase& asked) {
  const Record cat({asked.offsets.back()},
                   {{.key = "frame", .dtype = Dtype::uint8, .shape = {asked.frame_bytes}}});
  std::ranges::copy(asked.unpadded, cat.bytes("frame").begin());
  const Record padded = trajectories::pad(cat, asked.offsets);
  return {.frames = {std::from_range, padded.bytes("frame")},
          .mask = {std::from_range, padded.values<bool>(trajectories::mask_key)}};
}

template TreeAnswers<float> answer(const TreeCase<float>&);
template TreeAnswers<double> answer(const TreeCase<double>&);
template Estimates<float> answer(const EstimatorCase<float>&);
template Estimates<double> answer(const EstimatorCase<double>&);

}  // namespace rlbench::gpu_check

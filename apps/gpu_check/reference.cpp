#include "apps/gpu_check/reference.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>
#include <span>

namespace rlbench::gpu_check {

template <typename Value>
TreeAnswers<Value> answer(const TreeCase<Value>& asked) {
  using Node = kernels::Node<Value>;
  constexpr Node empty{.sum = 0, .min = std::numeric_limits<Value>::max()};
  const auto join = [](Node left, Node right) {
    return Node{.sum = left.sum + right.sum, .min = std::min(left.min, right.min)};
  };
  const auto size = static_cast<std::size_t>(asked.size);
  const std::size_t capacity = std::bit_ceil(size + 1);
  TreeAnswers<Value> answers{.nodes = std::vector(2 * capacity, empty)};
  const auto leaves = std::span(answers.nodes).subspan(capacity, size);
  for (const auto& [index, value] : std::views::zip(asked.indices, asked.values)) {
    leaves.begin()[index] = {.sum = value, .min = value};
  }
  for (std::size_t node = capacity - 1; node > 0; --node) {
    answers.nodes[node] = join(answers.nodes[2 * node], answers.nodes[(2 * node) + 1]);
  }
  for (const auto& [first, last] : std::views::zip(asked.firsts, asked.lasts)) {
    answers.ranges.push_back(
        std::ranges::fold_left(leaves.begin() + first, leaves.begin() + last, empty, join));
  }
  std::vector<Value> prefixes(size);
  std::ranges::transform(leaves, prefixes.begin(),
                         [sum = Value{0}](Node leaf) mutable { return sum += leaf.sum; });
  for (const Value mass : asked.masses) {
    answers.found.push_back(mass > 0 ? std::ranges::lower_bound(prefixes, mass) - prefixes.begin()
                                     : 0);
  }
  return answers;
}

template <typename Value>
Estimates<Value> answer(const EstimatorCase<Value>& asked) {
  const std::size_t frames = asked.rewards.size();
  const std::vector<Value> zeros(frames);
  Estimates<Value> result{.advantages = zeros, .targets = zeros, .returns = zeros};
  for (std::size_t t = frames; t-- > 0;) {
    const bool cut = asked.done[t] != 0 || (t + 1) % (frames / asked.rows) == 0;
    const Value next = asked.terminated[t] != 0 ? 0 : asked.next_values[t];
    result.advantages[t] = asked.rewards[t] + (asked.gamma * next) - asked.values[t] +
                           (cut ? 0 : asked.gamma * asked.lambda * result.advantages[t + 1]);
    result.targets[t] = result.advantages[t] + asked.values[t];
    const Value later = cut ? next : result.returns[t + 1];
    result.returns[t] =
        asked.rewards[t] + (asked.gamma * (((1 - asked.lambda) * next) + (asked.lambda * later)));
  }
  return result;
}

Padded answer(const PaddingCase& asked) {
  std::int64_t longest = 0;
  for (const auto& [start, end] : asked.offsets | std::views::pairwise) {
    longest = std::max(longest, end - start);
  }
  Padded padded;
  for (const auto& [start, end] : asked.offsets | std::views::pairwise) {
    for (std::int64_t frame = start; frame < start + longest; ++frame) {
      padded.mask.push_back(frame < end ? 1 : 0);
      for (std::int64_t byte = 0; byte < asked.frame_bytes; ++byte) {
        padded.frames.push_back(
            frame < end ? asked.unpadded.begin()[(frame * asked.frame_bytes) + byte] : std::byte{});
      }
    }
  }
  return padded;
}

template TreeAnswers<float> answer(const TreeCase<float>&);
template TreeAnswers<double> answer(const TreeCase<double>&);
template Estimates<float> answer(const EstimatorCase<float>&);
template Estimates<double> answer(const EstimatorCase<double>&);

}  // namespace rlbench::gpu_check

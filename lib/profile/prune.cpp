#include "lib/profile/prune.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace rlbench::profile {
namespace {

using model::StackCost;

/// For each frame of each stack, both sides' time in it and in its callees.
std::vector<std::vector<double>> inclusive_times(std::span<const StackCost> stacks) {
  // A node of the call tree is known by its caller's node and its own name.
  std::map<std::pair<const double*, std::string_view>, double> nodes;
  std::vector<std::vector<const double*>> paths;
  for (const auto& stack : stacks) {
    auto& path = paths.emplace_back();
    for (const auto& frame : stack.frames) {
      auto& seconds = nodes[{path.empty() ? nullptr : path.back(), frame}];
      seconds += stack.seconds_per_call.base + stack.seconds_per_call.head;
      path.push_back(&seconds);
    }
  }
  std::vector<std::vector<double>> times;
  times.reserve(paths.size());
  for (const auto& path : paths) {
    times.emplace_back(std::from_range,
                       path | std::views::transform([](const double* node) { return *node; }));
  }
  return times;
}

/// Keeps the frames that took more than `least_seconds`.
std::vector<StackCost> cut(std::span<const StackCost> stacks,
                           std::span<const std::vector<double>> times, double least_seconds) {
  std::map<std::vector<std::string>, Sides<double>> merged;
  for (const auto& [stack, inclusive] : std::views::zip(stacks, times)) {
    const auto kept =
        std::ranges::count_if(inclusive, [&](double seconds) { return seconds > least_seconds; });
    std::vector frames(stack.frames.begin(), stack.frames.begin() + kept);
    if (frames.size() < stack.frames.size()) {
      frames.emplace_back("[other]");
    }
    auto& seconds = merged[std::move(frames)];
    seconds.base += stack.seconds_per_call.base;
    seconds.head += stack.seconds_per_call.head;
  }
  std::vector<StackCost> result;
  result.reserve(merged.size());
  for (const auto& [frames, seconds] : merged) {
    result.push_back({.frames = frames, .seconds_per_call = seconds});
  }
  return result;
}

}  // namespace

std::vector<StackCost> pruned(std::span<const StackCost> stacks, std::size_t most) {
  const auto times = inclusive_times(stacks);
  std::vector limits(std::from_range, std::views::join(times));
  limits.push_back(std::numeric_limits<double>::lowest());
  std::ranges::sort(limits);
  // The highest limit leaves one stack.
  const auto least = std::ranges::partition_point(
      limits, [&](double limit) { return cut(stacks, times, limit).size() > most; });
  return cut(stacks, times, *least);
}

}  // namespace rlbench::profile

#include "lib/report/html/call_tree.hpp"

#include <algorithm>
#include <cmath>

namespace rlbench::report::html {

std::vector<Frame> call_tree(std::span<const model::StackCost> stacks) {
  std::vector sorted(std::from_range, stacks);
  std::ranges::stable_sort(sorted, {}, &model::StackCost::frames);

  std::vector<Frame> frames{{.name = "all"}};
  // The frames of the previous stack, by depth. Sorted stacks that share callers are neighbours.
  std::vector<std::size_t> open{0};
  for (const auto& stack : sorted) {
    const auto depth = std::min(stack.frames.size(), max_depth);
    std::size_t shared = 0;
    while (shared < depth && shared + 1 < open.size() &&
           frames[open[shared + 1]].name == stack.frames[shared]) {
      ++shared;
    }
    open.resize(shared + 1);
    for (; shared < depth; ++shared) {
      open.push_back(frames.size());
      frames.push_back({.name = stack.frames[shared], .depth = shared + 1});
    }
    for (const auto side : both_sides) {
      const double seconds = stack.seconds_per_call[side];
      for (const auto index : open) {
        frames[index].seconds[side] += std::isfinite(seconds) && seconds > 0 ? seconds : 0;
      }
    }
  }

  const auto whole = frames.front().seconds;
  std::erase_if(frames, [&](const Frame& frame) {
    return frame.seconds.base <= least_share * whole.base &&
           frame.seconds.head <= least_share * whole.head;
  });
  return frames;
}

}  // namespace rlbench::report::html

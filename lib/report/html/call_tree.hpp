#pragma once

// Sampled stacks, merged into the frames of a flame graph.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "lib/model/comparison.hpp"

namespace rlbench::report::html {

/// The time of deeper frames stays in their caller's.
inline constexpr std::size_t max_depth = 200;
/// Frames with less of the whole on both sides are left out: under a pixel on a wide screen.
inline constexpr double least_share = 0.0005;

struct Frame {
  std::string name;
  std::size_t depth = 0;
  /// The frame's time in a call of the benchmark, its callees' included.
  Sides<double> seconds;

  bool operator==(const Frame&) const = default;
};

/// The whole at depth 0; then each frame before its callees, and those by name. Empty if no time
/// was sampled.
[[nodiscard]] std::vector<Frame> call_tree(std::span<const model::StackCost> stacks);

}  // namespace rlbench::report::html

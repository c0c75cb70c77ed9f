#pragma once

// Whole episodes. A collector's batches go into an `Assembler`, and complete episodes come out, one
// after another. This header converts between that format and one with a padded row for each
// episode.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/record/record.hpp"

namespace rlbench::trajectories {

enum class Format : std::uint8_t {
  cat,     ///< Episodes follow one another, in the shape [sum of the lengths].
  padded,  ///< The shape is [episodes, longest], with zeros as padding and "collector.mask".
};

/// Returns the format called "cat" or "padded".
[[nodiscard]] Format parse_format(std::string_view name);

/// Returns where each episode of a `cat` batch starts, and then the batch's size. An episode ends
/// at "next.done", where "collector.traj_ids" changes, and with the batch. One of the two keys is
/// enough.
[[nodiscard]] std::vector<std::int64_t> episode_offsets(const Record& cat);

/// Converts a batch from the `cat` format to the `padded` one.
[[nodiscard]] Record pad(const Record& cat);
[[nodiscard]] Record pad(const Record& cat, std::span<const std::int64_t> offsets);

/// Returns the frames whose "collector.mask" is true, in one dimension and without that key. It
/// takes `padded` to `cat`, and a preempted batch to the frames that were collected.
[[nodiscard]] Record unpad(const Record& masked);

}  // namespace rlbench::trajectories

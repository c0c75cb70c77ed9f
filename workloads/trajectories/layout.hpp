#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/record/record.hpp"

namespace rlbench::trajectories {

enum class Format : std::uint8_t {
  cat,     ///< [sum of the lengths]: one episode after another.
  padded,  ///< [episodes, longest]: zeros after each one's end, and "collector.mask".
};

/// From "cat" or "padded".
[[nodiscard]] Format parse_format(std::string_view name);

/// Where each episode of a `cat` batch starts, and then its size. An episode ends at "next.done",
/// where "collector.traj_ids" changes, and with the batch. One of the two keys is enough.
[[nodiscard]] std::vector<std::int64_t> episode_offsets(const Record& cat);

/// From `cat` to `padded`.
[[nodiscard]] Record pad(const Record& cat);
[[nodiscard]] Record pad(const Record& cat, std::span<const std::int64_t> offsets);

/// The frames whose "collector.mask" is true, in one dimension and without that key. It takes
/// `padded` to `cat`, and a preempted batch to the frames that were collected.
[[nodiscard]] Record unpad(const Record& masked);

}  // namespace rlbench::trajectories

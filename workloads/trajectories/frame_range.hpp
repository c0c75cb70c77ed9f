#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "workloads/record/record.hpp"

namespace rlbench::trajectories {

/// Adjacent frames of a record, counted in row-major order.
struct FrameRange {
  const Record* source = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// All but the mask.
[[nodiscard]] std::vector<Field> data_fields(const Record& record);

/// The ranges one after another, in a new record of one dimension. All sources have the `fields`.
[[nodiscard]] Record join(std::span<const FrameRange> ranges, std::vector<Field> fields);

}  // namespace rlbench::trajectories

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

/// The record's fields, without the mask.
[[nodiscard]] std::vector<Field> data_fields(const Record& record);

/// Copies the ranges, in order, to a new record of one dimension. All sources must have the
/// `fields`.
[[nodiscard]] Record join(std::span<const FrameRange> ranges, std::vector<Field> fields);

}  // namespace rlbench::trajectories

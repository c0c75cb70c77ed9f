#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "workloads/record/record.hpp"

namespace rlbench::trajectories {

/// Adjacent frames of a record, counted in row-major order.
struct Piece {
  const Record* source = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// All but the mask.
[[nodiscard]] std::vector<Field> data_fields(const Record& record);

/// The pieces one after another, in a new record of one dimension. All sources have the `fields`.
[[nodiscard]] Record join(std::span<const Piece> pieces, std::vector<Field> fields);

}  // namespace rlbench::trajectories

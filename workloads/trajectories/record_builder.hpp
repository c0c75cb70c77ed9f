#pragma once

#include <cstdint>

#include "workloads/record/record.hpp"

namespace rlbench::trajectories {

/// Concatenates records as they come, so that each can be freed while it is still in the CPU's
/// cache.
class RecordBuilder {
 public:
  /// Appends `frames`, which has one dimension and the fields of the earlier records. `fraction`,
  /// above 0 and at most 1, estimates how much of the final record will then be there. It only
  /// decides how much memory is reserved.
  void append(const Record& frames, double fraction);

  /// Returns all the frames appended so far, without a copy.
  [[nodiscard]] Record contents() const;

 private:
  Record storage_;
  std::int64_t used_ = 0;
};

}  // namespace rlbench::trajectories

#pragma once

#include <cstdint>

#include "workloads/record/record.hpp"

namespace rlbench::trajectories {

/// Concatenates records as they come, so that each can be freed while it is still in the cache.
class RecordBuilder {
 public:
  /// `frames` has one dimension, and the fields of the earlier ones. `fraction`, above 0 and at
  /// most 1, is about how much of the whole is there with it; it only decides how much room is
  /// made.
  void append(const Record& frames, double fraction);

  /// All that was appended, without a copy.
  [[nodiscard]] Record contents() const;

 private:
  Record storage_;
  std::int64_t used_ = 0;
};

}  // namespace rlbench::trajectories

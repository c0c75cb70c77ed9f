#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/record/record.hpp"

namespace rlbench::replay {

/// Consecutive steps of one row of a record, counted in row-major order.
struct Run {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// The frames of a record that are to be stored: all but those whose "collector.mask" is false.
class IncomingFrames {
 public:
  explicit IncomingFrames(const Record& record);

  /// The record without its mask, so that padded and unpadded batches fit the same storage.
  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }

 private:
  Record record_;
  std::vector<Run> runs_;
  std::int64_t frames_ = 0;
};

/// The values of a field that has exactly one for each frame. Throws for any other field.
template <typename Value>
[[nodiscard]] std::span<const Value> one_per_frame(const Record& record, std::string_view key);

}  // namespace rlbench::replay

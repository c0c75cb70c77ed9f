#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "workloads/record/record.hpp"

namespace rlbench::trajectories {

/// Puts whole episodes together from batches that hold parts of them. A frame is copied once, when
/// its episode is taken; until then the batch that brought it is kept, and must not change.
class Assembler {
 public:
  /// Takes in a batch of any shape, by its "collector.traj_ids"; negative ids are padding. The
  /// episodes whose last frame has a "next" end flag join the queue, in ascending order of id.
  void add(const Record& batch);

  /// The number of complete episodes that wait to be taken.
  [[nodiscard]] std::size_t ready() const { return complete_.size(); }

  /// Removes and returns up to `most` of the oldest complete episodes, in the cat format.
  [[nodiscard]] Record take(std::size_t most);

  /// Drops all episodes, complete or not.
  void clear();

 private:
  struct Part {
    std::shared_ptr<const Record> batch;
    std::size_t first = 0;
    std::size_t count = 0;
  };
  using Episode = std::vector<Part>;

  std::vector<Field> fields_;
  std::unordered_map<std::int64_t, Episode> partial_;
  std::deque<Episode> complete_;
};

}  // namespace rlbench::trajectories

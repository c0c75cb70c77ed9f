#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "workloads/replay/sampler.hpp"

namespace rlbench::replay {

/// Fills a sample with `slices` windows of equal length, one after the other. For each it draws a
/// trajectory uniformly among those long enough, then a window uniformly within it. Each window's
/// last frame is marked "next.truncated" and "next.done".
///
/// A trajectory is a stretch of consecutive slots. It ends at "next.done" and where `id_key`
/// changes. Frames without ids end one with each row of a batch, too.
class SliceSampler final : public Sampler {
 public:
  explicit SliceSampler(std::int64_t slices, std::string id_key = "collector.traj_ids");

  [[nodiscard]] Record sample(const Storage& storage, std::int64_t count,
                              envs::Random& random) override;
  void before_write(const Storage& storage, const IncomingFrames& incoming) override;
  void clear() override;

 private:
  /// A trajectory's bounds, counted in frames ever written, so that the ring's wrap-around needs no
  /// special case.
  struct Trajectory {
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };

  void forget_before(std::int64_t oldest);
  void find_candidates(std::int64_t length);

  std::int64_t slices_;
  std::string id_key_;
  std::deque<Trajectory> trajectories_;
  std::optional<std::int64_t> open_id_;  ///< The id of the newest trajectory, if it can go on.
  std::vector<Trajectory> candidates_;
  /// The slice length that `candidates_` was found for; 0 when they are out of date.
  std::int64_t candidates_length_ = 0;
};

}  // namespace rlbench::replay

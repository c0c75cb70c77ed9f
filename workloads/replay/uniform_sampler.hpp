#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "workloads/replay/sampler.hpp"

namespace rlbench::replay {

/// Draws every slot with the same chance, with replacement.
class UniformSampler final : public Sampler {
 public:
  [[nodiscard]] Record sample(const Storage& storage, std::int64_t count,
                              envs::Random& random) override;
};

/// What becomes of the slots at the end of a pass that are too few for a whole sample.
enum class LastBatch : std::uint8_t { keep, drop };

/// Draws every slot once, in random order, and then begins a new pass. Slots that are first filled
/// during a pass join it.
class WithoutReplacementSampler final : public Sampler {
 public:
  explicit WithoutReplacementSampler(LastBatch last = LastBatch::keep) : last_(last) {}

  [[nodiscard]] Record sample(const Storage& storage, std::int64_t count,
                              envs::Random& random) override;
  void restart() override;
  void clear() override { restart(); }

 private:
  LastBatch last_;
  // The order is shuffled only as far as it is drawn, so that no one sample pays for a whole pass.
  std::vector<std::int64_t> order_;
  std::size_t drawn_ = 0;
};

}  // namespace rlbench::replay

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "workloads/replay/priorities.hpp"
#include "workloads/replay/sampler.hpp"

namespace rlbench::replay {

/// Draws slots by priority, with replacement, and adds their "priority_weight" as a `Value`.
/// A new frame's priority is the largest of its "td_error" values or, without that field, the
/// largest priority so far.
template <typename Value = float>
class PrioritizedSampler final : public Sampler {
 public:
  explicit PrioritizedSampler(const Prioritization& settings = {});

  [[nodiscard]] Record sample(const Storage& storage, std::int64_t count,
                              envs::Random& random) override;
  void before_write(const Storage& storage, const IncomingFrames& incoming) override;
  void clear() override { priorities_.reset(); }
  void update_priority(std::span<const std::int64_t> indices,
                       std::span<const double> priorities) override;
  void set_beta(double beta) override;

 private:
  [[nodiscard]] Priorities<Value>& filled();

  Prioritization settings_;
  /// The priorities are made at the first write, to fit the storage.
  std::optional<Priorities<Value>> priorities_;
};

}  // namespace rlbench::replay

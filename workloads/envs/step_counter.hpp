#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "workloads/envs/env.hpp"

namespace rlbench::envs {

/// Adds the int64 observation "step_count", and truncates an episode when that reaches `max_steps`.
class StepCounter final : public Env {
 public:
  StepCounter(std::unique_ptr<Env> inner, std::int64_t max_steps);

  [[nodiscard]] const Spec& spec() const override { return spec_; }
  void seed(std::uint64_t seed) override { inner_->seed(seed); }
  void reset() override;
  Outcome step(std::span<const double> action) override;
  void observe(Observation out) const override;

 private:
  std::unique_ptr<Env> inner_;
  Spec spec_;
  std::int64_t max_steps_;
  std::int64_t count_ = 0;
};

}  // namespace rlbench::envs

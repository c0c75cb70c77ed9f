#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "workloads/envs/policy.hpp"
#include "workloads/envs/random.hpp"

namespace rlbench::envs {

/// Draws each action uniformly within its bounds.
class RandomPolicy final : public Policy {
 public:
  explicit RandomPolicy(const Spec& spec) : bounds_(spec.actions) {}

  void seed(std::uint64_t seed) override { random_ = Random(seed); }
  void act(const Frames& frames, std::size_t step) override;

 private:
  std::vector<Bounds> bounds_;
  Random random_{1};  // Unseeded environments start from 0.
};

}  // namespace rlbench::envs

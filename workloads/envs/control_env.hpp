#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/envs/env.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/physics/physics.hpp"

namespace rlbench::envs {

/// The base class of dm_control's tasks. A task adds its initial state, observations and reward.
/// Episodes never terminate; they are truncated after `episode_steps`. The model's sensors are off.
class ControlEnv : public Env {
 public:
  static constexpr int episode_steps = 1000;

  [[nodiscard]] const Spec& spec() const final { return spec_; }
  void seed(std::uint64_t seed) final { random_ = Random(seed); }
  void reset() final;
  Outcome step(std::span<const double> action) final;

  /// Resets to the given positions and velocities instead of random ones.
  void reset_to(std::span<const double> qpos, std::span<const double> qvel);

  [[nodiscard]] physics::Physics& physics() { return physics_; }
  [[nodiscard]] const physics::Physics& physics() const { return physics_; }

 protected:
  ControlEnv(std::string_view model, int substeps, std::vector<Field> observations);

 private:
  virtual void draw_state(physics::Physics& physics, Random& random) const = 0;
  /// Lets the physics settle, after `draw_state` and before the first observation.
  virtual void settle(physics::Physics& /*physics*/) const {}
  [[nodiscard]] virtual double reward() const = 0;

  void begin_episode();

  physics::Physics physics_;
  Spec spec_;
  Random random_;
  int substeps_;
  int steps_ = 0;
};

}  // namespace rlbench::envs

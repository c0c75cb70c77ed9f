#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "workloads/envs/env.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/physics/physics.hpp"

namespace rlbench::envs {

/// An environment around one MuJoCo simulation, whose actions are the model's controls. Episodes
/// are truncated after `episode_steps`.
class PhysicsEnv : public Env {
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
  explicit PhysicsEnv(physics::Physics physics);

  void set_observations(std::vector<Field> observations) {
    spec_.observations = std::move(observations);
  }

 private:
  virtual void draw_state(physics::Physics& physics, Random& random) const = 0;
  /// Lets the physics settle, after `draw_state` and before the first observation.
  virtual void settle(physics::Physics& /*physics*/) const {}
  /// Takes one step under the controls, which are already set.
  virtual Outcome simulate(physics::Physics& physics) = 0;

  void begin_episode();

  physics::Physics physics_;
  Spec spec_;
  Random random_;
  int steps_ = 0;
};

}  // namespace rlbench::envs

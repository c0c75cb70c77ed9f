#include "workloads/envs/physics_env.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::envs {
namespace {

void assign(std::span<double> to, std::span<const double> from, std::string_view name) {
  if (from.size() != to.size()) {
    throw Error(fmt::format("{} has {} values", name, from.size()),
                fmt::format("this model takes {}", to.size()));
  }
  std::ranges::copy(from, to.begin());
}

}  // namespace

PhysicsEnv::PhysicsEnv(physics::Physics physics) : physics_(std::move(physics)) {
  const mjModel& model = std::as_const(physics_).model();
  for (mjtSize index = 0; index < model.nu; ++index) {
    const double* range = model.actuator_ctrlrange + (2 * index);
    spec_.actions.push_back(
        model.actuator_ctrllimited[index] ? Bounds{.low = range[0], .high = range[1]} : Bounds{});
  }
}

void PhysicsEnv::reset() {
  physics_.reset();
  draw_state(physics_, random_);
  begin_episode();
}

void PhysicsEnv::reset_to(std::span<const double> qpos, std::span<const double> qvel) {
  physics_.reset();
  assign(physics_.qpos(), qpos, "qpos");
  assign(physics_.qvel(), qvel, "qvel");
  begin_episode();
}

void PhysicsEnv::begin_episode() {
  settle(physics_);
  physics_.forward();
  steps_ = 0;
}

Outcome PhysicsEnv::step(std::span<const double> action) {
  assign(physics_.ctrl(), action, "the action");
  Outcome outcome = simulate(physics_);
  outcome.truncated = ++steps_ >= episode_steps;
  return outcome;
}

}  // namespace rlbench::envs

#include "workloads/envs/control_env.hpp"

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

ControlEnv::ControlEnv(std::string_view model, int substeps, std::vector<Field> observations)
    : physics_(model, physics::Pairs::listed_if_few),
      spec_{.observations = std::move(observations)},
      substeps_(substeps) {
  physics_.skip_extras();
  const double* ranges = std::as_const(physics_).model().actuator_ctrlrange;
  for (std::size_t index = 0; index < physics_.ctrl().size(); ++index) {
    spec_.actions.push_back({.low = ranges[2 * index], .high = ranges[(2 * index) + 1]});
  }
}

void ControlEnv::reset() {
  physics_.reset();
  draw_state(physics_, random_);
  begin_episode();
}

void ControlEnv::reset_to(std::span<const double> qpos, std::span<const double> qvel) {
  physics_.reset();
  assign(physics_.qpos(), qpos, "qpos");
  assign(physics_.qvel(), qvel, "qvel");
  begin_episode();
}

void ControlEnv::begin_episode() {
  settle(physics_);
  physics_.forward();
  steps_ = 0;
}

Outcome ControlEnv::step(std::span<const double> action) {
  assign(physics_.ctrl(), action, "the action");
  physics_.advance(substeps_);
  ++steps_;
  return {.reward = reward(), .truncated = steps_ >= episode_steps};
}

}  // namespace rlbench::envs

#include "workloads/envs/file_env.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::envs {

FileEnv::FileEnv(const std::filesystem::path& file, int substeps)
    : PhysicsEnv(physics::Physics::from_file(file)), substeps_(substeps) {
  if (substeps < 1) {
    throw Error(fmt::format("an action cannot be held for {} time steps", substeps),
                "give 1 or more");
  }
  set_observations({{.key = "position", .shape = {std::ssize(physics().qpos())}},
                    {.key = "velocity", .shape = {std::ssize(physics().qvel())}}});
}

void FileEnv::observe(Observation out) const {
  std::ranges::copy(physics().qpos(), out.field<double>(0).begin());
  std::ranges::copy(physics().qvel(), out.field<double>(1).begin());
}

void FileEnv::draw_state(physics::Physics& physics, Random& /*random*/) const {
  if (const mjModel& model = std::as_const(physics).model(); model.nkey > 0) {
    mj_resetDataKeyframe(&model, &physics.data(), 0);
  }
}

Outcome FileEnv::simulate(physics::Physics& physics) {
  physics.step(substeps_);
  return {};
}

}  // namespace rlbench::envs

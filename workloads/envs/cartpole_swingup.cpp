#include "workloads/envs/cartpole_swingup.hpp"

#include <algorithm>
#include <numbers>

#include "workloads/envs/shaping.hpp"

namespace rlbench::envs {
namespace {

constexpr double initial_spread = 0.01;

}  // namespace

CartpoleSwingup::CartpoleSwingup()
    : ControlEnv("cartpole", /*substeps=*/1,
                 {{.key = "position", .shape = {3}}, {.key = "velocity", .shape = {2}}}),
      pole_(physics().body("pole_1")) {}

void CartpoleSwingup::observe(Observation out) const {
  const auto position = out.field<double>(0);
  position[0] = physics().qpos()[0];
  position[1] = pole_.uprightness();
  position[2] = pole_.rotation[2];
  std::ranges::copy(physics().qvel(), out.field<double>(1).begin());
}

void CartpoleSwingup::draw_state(physics::Physics& physics, Random& random) const {
  physics.qpos()[0] = initial_spread * random.normal();
  physics.qpos()[1] = std::numbers::pi + (initial_spread * random.normal());
  for (double& velocity : physics.qvel()) {
    velocity = initial_spread * random.normal();
  }
}

double CartpoleSwingup::reward() const {
  const double upright = (1 + pole_.uprightness()) / 2;
  const double centred = (1 + shaping::gaussian(physics().qpos()[0] / 2)) / 2;
  const double gentle = (4 + shaping::quadratic(physics().ctrl()[0])) / 5;
  const double still = (1 + shaping::gaussian(physics().qvel()[1] / 5)) / 2;
  return upright * centred * gentle * still;
}

}  // namespace rlbench::envs

#include "workloads/envs/walker_walk.hpp"

#include <algorithm>
#include <cstddef>

#include "workloads/envs/random_pose.hpp"
#include "workloads/envs/shaping.hpp"

namespace rlbench::envs {
namespace {

constexpr double torso_height = 1.2;  // Metres.
constexpr double target_speed = 1;    // Metres per second.

}  // namespace

WalkerWalk::WalkerWalk()
    : ControlEnv("walker", /*substeps=*/10,
                 {{.key = "orientations", .shape = {14}},
                  {.key = "height", .shape = {1}},
                  {.key = "velocity", .shape = {9}}}),
      torso_(physics().body("torso")) {}

void WalkerWalk::observe(Observation out) const {
  const auto orientations = out.field<double>(0);
  for (std::size_t index = 0; index < orientations.size() / 2; ++index) {
    const double* rotation = physics().data().xmat + (9 * (index + 1));  // Body 0 is the world.
    orientations[2 * index] = rotation[0];
    orientations[(2 * index) + 1] = rotation[2];
  }
  out.field<double>(1)[0] = torso_.height();
  std::ranges::copy(physics().qvel(), out.field<double>(2).begin());
}

void WalkerWalk::draw_state(physics::Physics& physics, Random& random) const {
  draw_pose(physics, random);
}

double WalkerWalk::reward() const {
  const double tall =
      shaping::gaussian(shaping::miss_below(torso_.height(), torso_height, torso_height / 2));
  const double stand = ((3 * tall) + ((1 + torso_.uprightness()) / 2)) / 4;
  const double move = shaping::linear(
      shaping::miss_below(physics().centre_velocity()[0], target_speed, target_speed / 2), 0.5);
  return stand * ((5 * move) + 1) / 6;
}

}  // namespace rlbench::envs

#include "workloads/envs/humanoid_walk.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "workloads/envs/random_pose.hpp"
#include "workloads/envs/shaping.hpp"

namespace rlbench::envs {
namespace {

constexpr double standing_height = 1.4;  // Of the head, in metres.
constexpr double walking_speed = 1;      // Metres per second.
constexpr std::size_t root_coordinates = 7;

}  // namespace

HumanoidWalk::HumanoidWalk()
    : ControlEnv("humanoid", /*substeps=*/5,
                 {{.key = "joint_angles", .shape = {21}},
                  {.key = "head_height", .shape = {1}},
                  {.key = "extremities", .shape = {12}},
                  {.key = "torso_vertical", .shape = {3}},
                  {.key = "com_velocity", .shape = {3}},
                  {.key = "velocity", .shape = {27}}}),
      torso_(physics().body("torso")),
      head_(physics().body("head")),
      extremities_{physics().body("left_hand"), physics().body("left_foot"),
                   physics().body("right_hand"), physics().body("right_foot")} {}

void HumanoidWalk::observe(Observation out) const {
  std::ranges::copy(physics().qpos().subspan(root_coordinates), out.field<double>(0).begin());
  out.field<double>(1)[0] = head_.height();
  for (std::size_t limb = 0; limb < extremities_.size(); ++limb) {
    std::array<double, 3> from_torso{};
    mju_sub3(from_torso.data(), extremities_[limb].position.data(), torso_.position.data());
    mju_mulMatTVec3(&out.field<double>(2)[3 * limb], torso_.rotation.data(), from_torso.data());
  }
  std::ranges::copy(torso_.rotation.last<3>(), out.field<double>(3).begin());
  std::ranges::copy(physics().centre_velocity(), out.field<double>(4).begin());
  std::ranges::copy(physics().qvel(), out.field<double>(5).begin());
}

void HumanoidWalk::draw_state(physics::Physics& physics, Random& random) const {
  do {
    draw_pose(physics, random);
    physics.forward();
  } while (physics.data().ncon > 0);
}

double HumanoidWalk::reward() const {
  const double tall =
      shaping::gaussian(shaping::miss_below(head_.height(), standing_height, standing_height / 4));
  const double upright = shaping::linear(shaping::miss_below(torso_.uprightness(), 0.9, 1.9), 0);
  const auto controls = physics().ctrl();
  double gentle = 0;
  for (const double control : controls) {
    gentle += shaping::quadratic(control);
  }
  gentle /= static_cast<double>(controls.size());
  const auto velocity = physics().centre_velocity();
  const double speed = std::hypot(velocity[0], velocity[1]);
  const double move = shaping::linear(shaping::miss_below(speed, walking_speed, walking_speed), 0);
  return tall * upright * ((4 + gentle) / 5) * (((5 * move) + 1) / 6);
}

}  // namespace rlbench::envs

#include "workloads/physics/short_step.hpp"

#include <algorithm>
#include <cmath>

namespace rlbench::physics {
namespace {

// Every joint has one coordinate, so a joint, its position and its velocity have the same index.

mjtSize joint_of(const mjModel& model, mjtSize motor) { return model.actuator_trnid[2 * motor]; }

double gear_of(const mjModel& model, mjtSize motor) { return model.actuator_gear[6 * motor]; }

void follow_joints_with_motors(const mjModel& model, mjData& data) {
  for (mjtSize motor = 0; motor < model.nu; ++motor) {
    data.actuator_length[motor] = gear_of(model, motor) * data.qpos[joint_of(model, motor)];
    data.actuator_velocity[motor] = gear_of(model, motor) * data.qvel[joint_of(model, motor)];
  }
}

void apply_springs_and_dampers(const mjModel& model, mjData& data) {
  for (mjtSize joint = 0; joint < model.nv; ++joint) {
    const double stretch = data.qpos[joint] - model.qpos_spring[joint];
    data.qfrc_spring[joint] = -stretch * model.jnt_stiffness[joint];
    data.qfrc_damper[joint] = -data.qvel[joint] * model.dof_damping[joint];
    data.qfrc_passive[joint] = data.qfrc_spring[joint] + data.qfrc_damper[joint];
  }
}

void apply_motors(const mjModel& model, mjData& data) {
  for (mjtSize motor = 0; motor < model.nu; ++motor) {
    if (std::isnan(data.ctrl[motor])) {
      mj_fwdActuation(&model, &data);  // It warns.
      return;
    }
    const double* range = model.actuator_ctrlrange + (2 * motor);
    const double force = std::clamp(data.ctrl[motor], range[0], range[1]);
    data.actuator_force[motor] = force;
    data.qfrc_actuator[joint_of(model, motor)] = gear_of(model, motor) * force;
  }
}

}  // namespace

void short_step1(const mjModel& model, mjData& data, const ContactFinder& contacts) {
  mj_checkPos(&model, &data);
  mj_checkVel(&model, &data);
  // What MuJoCo computes on demand is out of date.
  data.flg_energypos = data.flg_energyvel = data.flg_subtreevel = false;

  mj_fwdKinematics(&model, &data);
  mj_makeM(&model, &data);
  mj_factorM(&model, &data);
  contacts.find(model, data);
  mj_makeConstraint(&model, &data);
  follow_joints_with_motors(model, data);

  mj_comVel(&model, &data);
  apply_springs_and_dampers(model, data);
  mj_referenceConstraint(&model, &data);
  mj_rne(&model, &data, /*flg_acc=*/0, data.qfrc_bias);
}

void short_step2(const mjModel& model, mjData& data) {
  apply_motors(model, data);
  mj_fwdAcceleration(&model, &data);
  mj_fwdConstraint(&model, &data);
  data.flg_rnepost = false;
  mj_checkAcc(&model, &data);
  mj_Euler(&model, &data);
}

}  // namespace rlbench::physics

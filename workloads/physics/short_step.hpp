#pragma once

#include <mujoco/mujoco.h>

#include "workloads/physics/contacts.hpp"

namespace rlbench::physics {

// mj_step1 and mj_step2 for the two cheetahs and dm_control's walker as they are loaded, without
// the extras. They leave the same values in `data`, but do not look for what these models lack:
// they have only capsules on a plane, hinges and slides with linear springs and dampers, and motors
// on the hinges. They call none of MuJoCo's callbacks.

void short_step1(const mjModel& model, mjData& data, const ContactFinder& contacts);
void short_step2(const mjModel& model, mjData& data);

}  // namespace rlbench::physics

#include "workloads/physics/physics.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/error/error.hpp"
#include "workloads/physics/error_scope.hpp"
#include "workloads/physics/short_step.hpp"

namespace rlbench::physics {
namespace {

mjData* make_data(const mjModel& model) {
  const ErrorScope scope;
  return mj_makeData(&model);
}

class ActuatorsOff {
 public:
  explicit ActuatorsOff(mjOption& options) : flags_(&options.disableflags), before_(*flags_) {
    *flags_ |= mjDSBL_ACTUATION;
  }
  ActuatorsOff(const ActuatorsOff&) = delete;
  ActuatorsOff& operator=(const ActuatorsOff&) = delete;
  ActuatorsOff(ActuatorsOff&&) = delete;
  ActuatorsOff& operator=(ActuatorsOff&&) = delete;
  ~ActuatorsOff() { *flags_ = before_; }

 private:
  int* flags_;
  int before_;
};

}  // namespace

Physics::Physics(std::string_view model) : Physics(std::string(model), load_model(model)) {}

Physics::Physics(std::string name, Model model)
    : name_(std::move(name)), model_(std::move(model)), data_(make_data(*model_), mj_deleteData) {
  reset();
}

Physics Physics::from_file(const std::filesystem::path& file) {
  Physics physics(file.string(), load_model_file(file));
  physics.is_built_in_ = false;
  return physics;
}

mjModel& Physics::model() {
  model_is_as_loaded_ = false;
  model_->opt.disableflags &= ~std::exchange(skipped_extras_, 0);
  return *model_;
}

std::size_t Physics::find(mjtObj kind, const char* name) const {
  const int id = mj_name2id(model_.get(), kind, name);
  if (id < 0) {
    throw Error(fmt::format("the model '{}' has no {} '{}'", name_, mju_type2Str(kind), name),
                "look up the name in its MJCF file");
  }
  return count(id);
}

std::span<const double> Physics::sensor(const char* name) const {
  const std::size_t id = find(mjOBJ_SENSOR, name);
  return {data_->sensordata + model_->sensor_adr[id], count(model_->sensor_dim[id])};
}

Body Physics::body(const char* name) const {
  const std::size_t id = find(mjOBJ_BODY, name);
  return {.position = std::span<const double, 3>(data_->xpos + (3 * id), 3),
          .rotation = std::span<const double, 9>(data_->xmat + (9 * id), 9)};
}

std::array<double, 3> Physics::centre_velocity() const {
  std::array<double, 3> momentum{};
  for (mjtSize body = 1; body < model_->nbody; ++body) {
    // A body's angular and linear velocity, the latter at the centre of mass of its tree.
    const double* spin = data_->cvel + (6 * body);
    const double* drift = spin + 3;
    const double* centre = data_->subtree_com + (3 * mjtSize{model_->body_rootid[body]});
    const double* own = data_->xipos + (3 * body);
    const std::array arm{own[0] - centre[0], own[1] - centre[1], own[2] - centre[2]};
    const double mass = model_->body_mass[body];
    momentum[0] += mass * (drift[0] + (spin[1] * arm[2]) - (spin[2] * arm[1]));
    momentum[1] += mass * (drift[1] + (spin[2] * arm[0]) - (spin[0] * arm[2]));
    momentum[2] += mass * (drift[2] + (spin[0] * arm[1]) - (spin[1] * arm[0]));
  }
  const double mass = model_->body_subtreemass[0];
  return {momentum[0] / mass, momentum[1] / mass, momentum[2] / mass};
}

void Physics::skip_extras() {
  skipped_extras_ |= (mjDSBL_SENSOR | mjDSBL_ISLAND | mjDSBL_MIDPHASE) & ~model_->opt.disableflags;
  model_->opt.disableflags |= skipped_extras_;
  if (is_built_in_ &&
      (name_ == "cheetah" || name_ == "walker" || name_ == "gymnasium/half_cheetah")) {
    contacts_.emplace(*model_);
  }
}

const ContactFinder* Physics::contacts_for_short_steps() const {
  return contacts_ && model_is_as_loaded_ && mjcb_control == nullptr && mjcb_passive == nullptr
             ? &*contacts_
             : nullptr;
}

bool Physics::takes_short_steps() const { return contacts_for_short_steps() != nullptr; }

void Physics::reset() {
  const ErrorScope scope;
  mj_resetData(model_.get(), data_.get());
  forward();
}

void Physics::forward() {
  const ErrorScope scope;
  const ActuatorsOff off(model_->opt);
  mj_forward(model_.get(), data_.get());
  check_warnings();
}

void Physics::advance(int steps) {
  // Whoever holds the model may have changed it since the last step.
  if (!model_is_as_loaded_) {
    const ErrorScope scope;
    mj_step1(model_.get(), data_.get());
  }
  advance_as_computed(steps);
}

void Physics::advance_as_computed(int steps) {
  const ErrorScope scope;
  if (const auto* contacts = contacts_for_short_steps(); contacts != nullptr && steps > 0) {
    for (int done = 0; done < steps; ++done) {
      short_step2(*model_, *data_);
      short_step1(*model_, *data_, *contacts);
    }
  } else {
    take_full_steps(steps);
  }
  check_warnings();
}

void Physics::step(int steps) {
  const ErrorScope scope;
  const auto* contacts = contacts_for_short_steps();
  for (int done = 0; done < steps; ++done) {
    if (contacts != nullptr) {
      short_step1(*model_, *data_, *contacts);
      short_step2(*model_, *data_);
    } else {
      mj_step(model_.get(), data_.get());
    }
  }
  check_warnings();
}

void Physics::take_full_steps(int steps) {
  for (int done = 0; done < steps; ++done) {
    // The first half of the first step is already done, but only mj_step can integrate by RK4.
    if (done == 0 && model_->opt.integrator != mjINT_RK4) {
      mj_step2(model_.get(), data_.get());
    } else {
      mj_step(model_.get(), data_.get());
    }
  }
  mj_step1(model_.get(), data_.get());
}

void Physics::check_warnings() const {
  for (int kind = 0; kind < mjNWARNING; ++kind) {
    if (const mjWarningStat& warning = data_->warning[kind]; warning.number > 0) {
      throw Error(fmt::format("the {} simulation diverged: {}", name_,
                              mju_warningText(kind, count(warning.lastinfo))),
                  "check that the actions are finite, then reset the simulation");
    }
  }
}

}  // namespace rlbench::physics

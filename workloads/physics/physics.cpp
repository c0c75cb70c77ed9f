#include "workloads/physics/physics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/error/error.hpp"
#include "workloads/physics/error_scope.hpp"
#include "workloads/physics/model_files.hpp"

namespace rlbench::physics {
namespace {

mjModel* compile(const std::string& name) {
  const std::string path = name + ".xml";
  if (!std::ranges::contains(model_files(), path, &ModelFile::path)) {
    throw Error(fmt::format("there is no model '{}'", name),
                "choose cheetah, walker, humanoid or cartpole");
  }
  mjVFS storage;
  mj_defaultVFS(&storage);
  const std::unique_ptr<mjVFS, void (*)(mjVFS*)> files(&storage, mj_deleteVFS);
  for (const ModelFile& file : model_files()) {
    // The sky has no bearing on the physics, and its 11 MB texture is most of the time to load.
    const bool sky = std::string_view(file.path) == "common/skybox.xml";
    const std::string_view text = sky ? "<mujoco><asset/></mujoco>" : file.text;
    mj_addBufferVFS(files.get(), file.path, text.data(), static_cast<int>(text.size()));
  }

  std::array<char, 1024> cause{};
  const std::unique_ptr<mjSpec, void (*)(mjSpec*)> spec(
      mj_parseXML(path.c_str(), files.get(), cause.data(), cause.size()), mj_deleteSpec);
  if (spec) {
    spec->compiler.usethread = false;  // MuJoCo's pool of threads would outlive the call.
    if (mjModel* model = mj_compile(spec.get(), files.get())) {
      return model;
    }
  }
  throw Error(fmt::format("cannot load the model '{}': {}", name,
                          spec ? mjs_getError(spec.get()) : cause.data()),
              "build with the MuJoCo version in environment.yml");
}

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

Physics::Physics(std::string_view model)
    : name_(model),
      model_(compile(name_), mj_deleteModel),
      data_(make_data(*model_), mj_deleteData) {
  reset();
}

std::span<const double> Physics::sensor(const char* name) const {
  const int id = mj_name2id(model_.get(), mjOBJ_SENSOR, name);
  if (id < 0) {
    throw Error(fmt::format("the model '{}' has no sensor '{}'", name_, name),
                "look up the name in its MJCF file");
  }
  return {data_->sensordata + model_->sensor_adr[id], count(model_->sensor_dim[id])};
}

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
  const ErrorScope scope;
  for (int step = 0; step < steps; ++step) {
    // The first half of the first step is already done, but only mj_step can integrate by RK4.
    if (step == 0 && model_->opt.integrator != mjINT_RK4) {
      mj_step2(model_.get(), data_.get());
    } else {
      mj_step(model_.get(), data_.get());
    }
  }
  mj_step1(model_.get(), data_.get());
  check_warnings();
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

#pragma once

// MuJoCo simulations. The name of a model and its controls go in. Positions, velocities and the
// poses of bodies come out, and MuJoCo's warnings and errors become exceptions.

#include <mujoco/mujoco.h>

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "workloads/physics/contacts.hpp"
#include "workloads/physics/model.hpp"

namespace rlbench::physics {

/// Where a body is, in the world's frame.
struct Body {
  std::span<const double, 3> position;
  std::span<const double, 9> rotation;  ///< The rotation matrix, row by row.

  [[nodiscard]] double height() const { return position[2]; }
  /// The cosine of the angle between the body's z axis and the world's.
  [[nodiscard]] double uprightness() const { return rotation[8]; }
};

/// A MuJoCo model with its state. Whatever MuJoCo warns of or stops at becomes an Error, after
/// which the state means nothing until `reset`.
class Physics {
 public:
  /// Loads one of the models that `load_model` knows.
  explicit Physics(std::string_view model);

  [[nodiscard]] static Physics from_file(const std::filesystem::path& file);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Returns the model for changing, with the effect that a change has in MuJoCo. This undoes
  /// `skip_extras` and ends short steps for good, so read through the const overload.
  [[nodiscard]] mjModel& model();
  [[nodiscard]] const mjModel& model() const { return *model_; }
  [[nodiscard]] mjData& data() { return *data_; }
  [[nodiscard]] const mjData& data() const { return *data_; }

  [[nodiscard]] std::span<double> qpos() const { return {data_->qpos, count(model_->nq)}; }
  [[nodiscard]] std::span<double> qvel() const { return {data_->qvel, count(model_->nv)}; }
  [[nodiscard]] std::span<double> ctrl() const { return {data_->ctrl, count(model_->nu)}; }

  /// `sensor` and `body` return views that follow the state for as long as this object lives.
  [[nodiscard]] std::span<const double> sensor(const char* name) const;
  [[nodiscard]] Body body(const char* name) const;

  /// The velocity of the centre of mass of all bodies, in the world's frame.
  [[nodiscard]] std::array<double, 3> centre_velocity() const;

  /// Turns off the sensors, and the search for islands and the collision mid-phase, which cost
  /// these small models more than they save. The motion stays the same to the bit.
  void skip_extras();

  /// Whether `advance` takes the faster way of short_step.hpp to the same values. It does for the
  /// two cheetahs and dm_control's walker, after `skip_extras`, unless a callback is set.
  [[nodiscard]] bool takes_short_steps() const;

  /// Returns to the model's default state, and calls `forward`.
  void reset();

  /// Computes all that follows from the positions and velocities, with the actuators off.
  void forward();

  /// Takes `steps` time steps under the present controls. What follows from positions and
  /// velocities must be up to date before, and is so after.
  void advance(int steps);

  /// Like `advance`, but the first step always works with what was last computed, even if the state
  /// or the model has changed since.
  void advance_as_computed(int steps);

  /// Calls mj_step `steps` times. What follows from positions and velocities need not be up to date
  /// before, and is one step behind after.
  void step(int steps);

 private:
  Physics(std::string name, Model model);
  static std::size_t count(mjtSize size) { return static_cast<std::size_t>(size); }
  [[nodiscard]] std::size_t find(mjtObj kind, const char* name) const;
  [[nodiscard]] const ContactFinder* contacts_for_short_steps() const;
  void take_full_steps(int steps);
  void check_warnings() const;

  std::string name_;
  // The model is not shared between simulations, since `forward` changes its options for a moment.
  Model model_;
  std::unique_ptr<mjData, void (*)(mjData*)> data_;
  bool is_built_in_ = true;
  bool model_is_as_loaded_ = true;
  /// The flags that `skip_extras` added to those of the model.
  int skipped_extras_ = 0;
  /// Present if the model suits short steps.
  std::optional<ContactFinder> contacts_;
};

}  // namespace rlbench::physics

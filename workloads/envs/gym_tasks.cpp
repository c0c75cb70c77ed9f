#include "workloads/envs/gym_tasks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <string>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"

namespace rlbench::envs {
namespace {

using physics::Physics;
using Values = std::span<const double>;

/// What differs between the tasks. Each rewards moving along x and staying healthy.
struct GymTask {
  std::string_view name;
  std::string_view model;
  int substeps = 0;
  std::int64_t observations = 0;
  void (*observe)(const Physics& physics, std::span<double> out) = nullptr;

  /// A reset adds up to this to each position and velocity, or a normal draw of this spread.
  double reset_noise = 0;
  bool normal_velocity_noise = false;

  double (*distance)(const Physics& physics) = [](const Physics& physics) {
    return physics.qpos()[0];
  };
  double speed_weight = 1;
  double control_weight = 0;
  /// Null if the task ignores contact forces.
  double (*contact_cost)(const Physics& physics) = nullptr;
  bool (*is_healthy)(const Physics& physics) = [](const Physics& /*physics*/) { return true; };
  double healthy_reward = 0;
};

/// An array of mjData that has `width` values for each body, without those of the world.
Values of_bodies(const Physics& physics, const double* table, mjtSize width) {
  return {table + width, table + (width * physics.model().nbody)};
}

Values contact_forces(const Physics& physics) {
  return of_bodies(physics, physics.data().cfrc_ext, 6);
}

auto clipped(Values values, double bound) {
  return values |
         std::views::transform([bound](double value) { return std::clamp(value, -bound, bound); });
}

double sum_of_squares(auto values) {
  return std::ranges::fold_left(values, 0.0,
                                [](double sum, double value) { return sum + (value * value); });
}

void join(std::span<double> out, auto... parts) {
  auto next = out.begin();
  ((next = std::ranges::copy(parts, next).out), ...);
}

void observe_upright(const Physics& physics, std::span<double> out) {
  join(out, physics.qpos().subspan(1), clipped(physics.qvel(), 10));
}

constexpr GymTask half_cheetah{
    .name = "HalfCheetah",
    .model = "gymnasium/half_cheetah",
    .substeps = 5,
    .observations = 17,
    .observe = [](const Physics& physics,
                  std::span<double> out) { join(out, physics.qpos().subspan(1), physics.qvel()); },
    .reset_noise = 0.1,
    .normal_velocity_noise = true,
    .control_weight = 0.1};

bool hopper_is_healthy(const Physics& physics) {
  const auto is_moderate = [](double value) { return std::abs(value) < 100; };
  return physics.qpos()[1] > 0.7 && std::abs(physics.qpos()[2]) < 0.2 &&
         std::ranges::all_of(physics.qpos().subspan(2), is_moderate) &&
         std::ranges::all_of(physics.qvel(), is_moderate);
}

constexpr GymTask hopper{.name = "Hopper",
                         .model = "gymnasium/hopper",
                         .substeps = 4,
                         .observations = 11,
                         .observe = observe_upright,
                         .reset_noise = 0.005,
                         .control_weight = 0.001,
                         .is_healthy = hopper_is_healthy,
                         .healthy_reward = 1};

bool walker_is_healthy(const Physics& physics) {
  return physics.qpos()[1] > 0.8 && physics.qpos()[1] < 2 && std::abs(physics.qpos()[2]) < 1;
}

constexpr GymTask walker{.name = "Walker2d",
                         .model = "gymnasium/walker2d_v5",
                         .substeps = 4,
                         .observations = 17,
                         .observe = observe_upright,
                         .reset_noise = 0.005,
                         .control_weight = 0.001,
                         .is_healthy = walker_is_healthy,
                         .healthy_reward = 1};

void observe_ant(const Physics& physics, std::span<double> out) {
  join(out, physics.qpos().subspan(2), physics.qvel(), clipped(contact_forces(physics), 1));
}

constexpr GymTask ant{
    .name = "Ant",
    .model = "gymnasium/ant",
    .substeps = 5,
    .observations = 105,
    .observe = observe_ant,
    .reset_noise = 0.1,
    .normal_velocity_noise = true,
    // That of the torso, the first body after the world.
    .distance = [](const Physics& physics) { return physics.data().xpos[3]; },
    .control_weight = 0.5,
    .contact_cost =
        [](const Physics& physics) {
          return 5e-4 * sum_of_squares(clipped(contact_forces(physics), 1));
        },
    .is_healthy =
        [](const Physics& physics) { return physics.qpos()[2] >= 0.2 && physics.qpos()[2] <= 1; },
    .healthy_reward = 1};

void observe_humanoid(const Physics& physics, std::span<double> out) {
  const mjData& data = physics.data();
  join(out, physics.qpos().subspan(2), physics.qvel(), of_bodies(physics, data.cinert, 10),
       of_bodies(physics, data.cvel, 6),
       Values(data.qfrc_actuator, physics.qvel().size()).subspan(6), contact_forces(physics));
}

constexpr GymTask humanoid{
    .name = "Humanoid",
    .model = "gymnasium/humanoid",
    .substeps = 5,
    .observations = 348,
    .observe = observe_humanoid,
    .reset_noise = 0.01,
    // That of the centre of mass.
    .distance = [](const Physics& physics) { return physics.data().subtree_com[0]; },
    .speed_weight = 1.25,
    .control_weight = 0.1,
    .contact_cost =
        [](const Physics& physics) {
          return std::min(5e-7 * sum_of_squares(contact_forces(physics)), 10.0);
        },
    .is_healthy =
        [](const Physics& physics) { return physics.qpos()[2] > 1 && physics.qpos()[2] < 2; },
    .healthy_reward = 5};

constexpr std::array gym_tasks{half_cheetah, hopper, walker, ant, humanoid};

class GymEnv final : public PhysicsEnv {
 public:
  explicit GymEnv(const GymTask& task) : PhysicsEnv(Physics(task.model)), task_(&task) {
    set_observations({{.key = "observation", .shape = {task.observations}}});
    // Elsewhere it gains under 5%.
    if (task.name == half_cheetah.name) {
      physics().skip_extras();
    }
  }

  void observe(Observation out) const override { task_->observe(physics(), out.field<double>(0)); }

 private:
  void draw_state(Physics& physics, Random& random) const override {
    const double noise = task_->reset_noise;
    for (double& position : physics.qpos()) {
      position += random.uniform(-noise, noise);
    }
    for (double& velocity : physics.qvel()) {
      velocity =
          task_->normal_velocity_noise ? noise * random.normal() : random.uniform(-noise, noise);
    }
  }

  Outcome simulate(Physics& physics) override {
    const mjModel& model = std::as_const(physics).model();
    const double start = task_->distance(physics);
    physics.step(task_->substeps);
    const double speed =
        (task_->distance(physics) - start) / (model.opt.timestep * task_->substeps);
    double cost = task_->control_weight * sum_of_squares(physics.ctrl());
    if (task_->contact_cost != nullptr) {
      mj_rnePostConstraint(&model, &physics.data());
      cost += task_->contact_cost(physics);
    }
    const bool healthy = task_->is_healthy(physics);
    return {.reward = (task_->speed_weight * speed) + (healthy ? task_->healthy_reward : 0) - cost,
            .terminated = !healthy};
  }

  const GymTask* task_;
};

}  // namespace

std::unique_ptr<PhysicsEnv> make_gym_task(std::string_view name) {
  std::vector<std::string> names;
  for (const GymTask& task : gym_tasks) {
    if (task.name == name) {
      return std::make_unique<GymEnv>(task);
    }
    names.emplace_back(task.name);
  }
  throw Error(fmt::format("there is no Gymnasium task '{}'", name),
              suggest(name, names, fmt::format("choose one of {}", fmt::join(names, ", "))));
}

}  // namespace rlbench::envs

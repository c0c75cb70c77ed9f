#include "workloads/physics/contacts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>

namespace rlbench::physics {
namespace {

// In square metres, and far above any rounding. What it lets through, MuJoCo's own test decides.
constexpr double slack = 1e-9;

/// Whether the sphere around the second geom reaches the first.
bool may_touch(const mjModel& model, const mjData& data, mjtSize first, mjtSize second) {
  const double* from = data.geom_xpos + (3 * first);
  const double* to = data.geom_xpos + (3 * second);
  const double* rotation = data.geom_xmat + (9 * first);
  const std::array gap{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  // The z axis is a plane's normal, and runs along a capsule.
  const double along = (gap[0] * rotation[2]) + (gap[1] * rotation[5]) + (gap[2] * rotation[8]);
  if (model.geom_type[first] == mjGEOM_PLANE) {
    return along <= model.geom_rbound[second];
  }
  const double* size = model.geom_size + (3 * first);  // The radius, and half the length.
  const double beyond = std::max(0.0, std::abs(along) - size[1]);
  const double across_squared =
      (gap[0] * gap[0]) + (gap[1] * gap[1]) + (gap[2] * gap[2]) - (along * along);
  const double reach = size[0] + model.geom_rbound[second];
  return across_squared + (beyond * beyond) <= (reach * reach) + slack;
}

/// Three perpendicular unit vectors: the normal, and two that span the surface.
void write_axes(const mjPreContact& touch, std::span<double, 9> axes) {
  double* normal = axes.data();
  double* tangent = normal + 3;
  mju_copy3(normal, std::data(touch.normal));
  mju_normalize3(normal);
  // A collision function suggests a tangent of length 1, or leaves it zero.
  std::array suggested = std::to_array(touch.tangent);
  if (suggested == std::array<double, 3>{}) {
    suggested.at(std::abs(normal[1]) < 0.5 ? 1 : 2) = 1;
  }
  std::array<double, 3> out_of_surface{};
  mju_scl3(out_of_surface.data(), normal, mju_dot3(normal, suggested.data()));
  mju_sub3(tangent, suggested.data(), out_of_surface.data());
  mju_normalize3(tangent);
  mju_cross(tangent + 3, normal, tangent);
}

bool can_touch(const mjModel& model, int first, int second) {
  const int one = model.body_weldid[model.geom_bodyid[first]];
  const int other = model.body_weldid[model.geom_bodyid[second]];
  const auto is_child_of = [&](int child, int parent) {
    return parent != 0 && model.body_weldid[model.body_parentid[child]] == parent;
  };
  return one != other && !is_child_of(one, other) && !is_child_of(other, one) &&
         ((model.geom_contype[first] & model.geom_conaffinity[second]) != 0 ||
          (model.geom_contype[second] & model.geom_conaffinity[first]) != 0);
}

mjContact contact_between(const mjModel& model, int first, int second) {
  // A geom has one value each for sliding, spinning and rolling; a contact has two, one and two.
  const auto friction = [&](mjtSize kind) {
    return std::max(model.geom_friction[(3L * first) + kind],
                    model.geom_friction[(3L * second) + kind]);
  };
  mjContact contact{.friction = {friction(0), friction(0), friction(1), friction(2), friction(2)},
                    .dim = std::max(model.geom_condim[first], model.geom_condim[second]),
                    .geom1 = first,
                    .geom2 = second,
                    .geom = {first, second},
                    .flex = {-1, -1},
                    .elem = {-1, -1},
                    .vert = {-1, -1},
                    .efc_address = -1};
  mju_copy(std::data(contact.solref), model.geom_solref + (mjtSize{first} * mjNREF), mjNREF);
  mju_copy(std::data(contact.solimp), model.geom_solimp + (mjtSize{first} * mjNIMP), mjNIMP);
  return contact;
}

}  // namespace

ContactFinder::ContactFinder(const mjModel& model) {
  // The plane belongs to the world, whose geoms come first.
  for (int first = 0; first < model.ngeom; ++first) {
    for (int second = first + 1; second < model.ngeom; ++second) {
      if (can_touch(model, first, second)) {
        pairs_.push_back(contact_between(model, first, second));
      }
    }
  }
  // MuJoCo's order, on which the solver's rounding depends.
  std::ranges::stable_sort(pairs_, {}, [&](const mjContact& pair) {
    return std::pair(model.geom_bodyid[pair.geom[0]], model.geom_bodyid[pair.geom[1]]);
  });
}

void ContactFinder::find(const mjModel& model, mjData& data) const {
  data.ncon = 0;
  std::array<mjPreContact, 2> touches{};  // A capsule touches with at most its two ends.
  for (const mjContact& pair : pairs_) {
    const auto [first, second] = pair.geom;
    if (!may_touch(model, data, first, second)) {
      continue;
    }
    const mjfCollision collide = model.geom_type[first] == mjGEOM_PLANE
                                     ? mjCOLLISIONFUNC[mjGEOM_PLANE][mjGEOM_CAPSULE]
                                     : mjCOLLISIONFUNC[mjGEOM_CAPSULE][mjGEOM_CAPSULE];
    const int count = collide(&model, &data, touches.data(), first, second, /*margin=*/0);
    for (const mjPreContact& touch : std::span(touches).first(static_cast<std::size_t>(count))) {
      mjContact contact = pair;
      contact.dist = touch.dist;
      contact.exclude = touch.dist >= 0 ? 1 : 0;
      std::ranges::copy(touch.pos, std::begin(contact.pos));
      write_axes(touch, contact.frame);
      mj_addContact(&model, &data, &contact);
    }
  }
}

}  // namespace rlbench::physics

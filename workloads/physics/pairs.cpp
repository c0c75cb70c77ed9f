#include "workloads/physics/pairs.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace rlbench::physics {
namespace {

// Each listed pair costs a test of bounding spheres in every step. The cheetah has 27 pairs, and
// the humanoid over 150.
constexpr std::size_t most_pairs = 64;

struct Pair {
  int first = 0;
  int second = 0;
};

std::span<const double> row(const double* table, std::size_t width, int geom) {
  return {table + (width * static_cast<std::size_t>(geom)), width};
}

bool can_touch(const mjModel& model, Pair geoms) {
  const auto [first, second] = geoms;
  const int one = model.body_weldid[model.geom_bodyid[first]];
  const int other = model.body_weldid[model.geom_bodyid[second]];
  const auto is_child_of = [&](int child, int parent) {
    return parent != 0 && model.body_weldid[model.body_parentid[child]] == parent;
  };
  return one != other && !is_child_of(one, other) && !is_child_of(other, one) &&
         ((model.geom_contype[first] & model.geom_conaffinity[second]) != 0 ||
          (model.geom_contype[second] & model.geom_conaffinity[first]) != 0);
}

/// Whether MuJoCo would take the softness of their contact as it is, rather than mix it.
bool are_alike(const mjModel& model, Pair geoms) {
  const auto same = [&](const double* table, std::size_t width) {
    return std::ranges::equal(row(table, width, geoms.first), row(table, width, geoms.second));
  };
  const auto is_plain = [&](int geom) {
    return model.geom_priority[geom] == 0 && model.geom_margin[geom] == 0 &&
           model.geom_gap[geom] == 0 && mj_id2name(&model, mjOBJ_GEOM, geom) != nullptr;
  };
  return is_plain(geoms.first) && is_plain(geoms.second) && same(model.geom_solmix, 1) &&
         same(model.geom_solref, mjNREF) && same(model.geom_solimp, mjNIMP);
}

void add(mjSpec& spec, const mjModel& model, Pair geoms) {
  const auto [first, second] = geoms;
  mjsPair& pair = *mjs_addPair(&spec, nullptr);
  mjs_setString(pair.geomname1, mj_id2name(&model, mjOBJ_GEOM, first));
  mjs_setString(pair.geomname2, mj_id2name(&model, mjOBJ_GEOM, second));
  pair.condim = std::max(model.geom_condim[first], model.geom_condim[second]);
  std::ranges::copy(row(model.geom_solref, mjNREF, first), std::begin(pair.solref));
  std::ranges::copy(row(model.geom_solimp, mjNIMP, first), std::begin(pair.solimp));
  // A geom has one value each for sliding, spinning and rolling; a pair has two, one and two.
  const auto friction = [&](std::size_t kind) {
    return std::max(row(model.geom_friction, 3, first)[kind],
                    row(model.geom_friction, 3, second)[kind]);
  };
  pair.friction[0] = pair.friction[1] = friction(0);
  pair.friction[2] = friction(1);
  pair.friction[3] = pair.friction[4] = friction(2);
}

}  // namespace

bool list_pairs(mjSpec& spec, const mjModel& model) {
  if (model.npair > 0 || model.nexclude > 0 || model.nflex > 0 ||
      (model.opt.disableflags & (mjDSBL_CONTACT | mjDSBL_FILTERPARENT)) != 0) {
    return false;
  }
  std::vector<Pair> pairs;
  for (int first = 0; first < model.ngeom; ++first) {
    for (int second = first + 1; second < model.ngeom; ++second) {
      if (const Pair pair{.first = first, .second = second}; can_touch(model, pair)) {
        pairs.push_back(pair);
      }
    }
  }
  if (pairs.size() > most_pairs ||
      !std::ranges::all_of(pairs, [&](Pair pair) { return are_alike(model, pair); })) {
    return false;
  }
  for (const Pair pair : pairs) {
    add(spec, model, pair);
  }
  for (auto* element = mjs_firstElement(&spec, mjOBJ_GEOM); element != nullptr;
       element = mjs_nextElement(&spec, element)) {
    mjs_asGeom(element)->contype = 0;
    mjs_asGeom(element)->conaffinity = 0;
  }
  return true;
}

}  // namespace rlbench::physics

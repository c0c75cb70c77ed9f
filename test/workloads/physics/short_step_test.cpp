#include <mujoco/mjxmacro.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <random>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "workloads/physics/physics.hpp"

namespace rlbench::physics {
namespace {

/// The same simulation twice, of which one takes MuJoCo's own steps.
struct TwoSimulations {
  explicit TwoSimulations(const char* model) : quick(model), plain(model) {
    std::ignore = plain.model();
    both([](Physics& physics) {
      physics.skip_extras();
      physics.reset();
    });
    REQUIRE(quick.takes_short_steps());
    REQUIRE_FALSE(plain.takes_short_steps());
  }

  void both(const auto& change) {
    change(quick);
    change(plain);
  }

  /// Gives both the same values, between -bound and bound, in the array of mjData called `field`.
  void draw(double* mjData::* field, std::size_t count, double bound) {
    std::uniform_real_distribution uniform(-bound, bound);
    for (std::size_t index = 0; index < count; ++index) {
      (quick.data().*field)[index] = (plain.data().*field)[index] = uniform(random);
    }
  }

  Physics quick;
  Physics plain;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
};

bool same_contact(const mjContact& one, const mjContact& other) {
  // A zero of the frame may have either sign.
  mjContact framed_alike = one;
  std::ranges::copy(other.frame, std::begin(framed_alike.frame));
  return std::ranges::equal(one.frame, other.frame) &&
         // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are meant.
         std::memcmp(&framed_alike, &other, offsetof(mjContact, efc_address) + sizeof(int)) == 0;
}

/// The names of all arrays of the state and what follows from it that are not equal.
std::vector<std::string> differences(const TwoSimulations& simulations) {
  const mjModel& model = simulations.quick.model();
  const mjData& one = simulations.quick.data();
  const mjData& other = simulations.plain.data();
  std::vector<std::string> names;
  const auto expect = [&](const char* name, bool holds) {
    if (!holds) {
      names.emplace_back(name);
    }
  };
  const auto compare = [&](const char* name, const auto* ours, const auto* theirs, mjtSize size) {
    expect(name, std::equal(ours, ours + size, theirs));
  };
// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): MuJoCo lists its fields through it.
#define X(type, name, rows, columns) compare(#name, one.name, other.name, (model.rows) * (columns));
  MJDATA_POINTERS
#undef X
  expect("time", one.time == other.time);
  expect("nefc", one.nefc == other.nefc);
  compare("efc_aref", one.efc_aref, other.efc_aref, std::min(one.nefc, other.nefc));
  expect("contact", std::equal(one.contact, one.contact + one.ncon, other.contact,
                               other.contact + other.ncon, same_contact));
  return names;
}

const std::vector<std::string> none;

TEST_CASE("short steps leave all that MuJoCo's own would, under any controls and pushes") {
  TwoSimulations simulations(GENERATE("cheetah", "walker"));
  for (int step = 0; step < 2000; ++step) {
    CAPTURE(simulations.quick.name(), step);
    simulations.draw(&mjData::ctrl, simulations.quick.ctrl().size(), 1.5);
    simulations.draw(&mjData::qfrc_applied, simulations.quick.qvel().size(), 5);
    simulations.both([&](Physics& physics) { physics.advance(1 + (step % 3)); });
    REQUIRE(differences(simulations) == none);
  }
}

TEST_CASE("short steps stand in for mj_step too") {
  TwoSimulations simulations("gymnasium/half_cheetah");
  for (int step = 0; step < 1000; ++step) {
    simulations.draw(&mjData::ctrl, simulations.quick.ctrl().size(), 1.5);
    simulations.both([](Physics& physics) { physics.step(5); });
    REQUIRE(differences(simulations) == none);
  }
}

TEST_CASE("short steps find MuJoCo's contacts in any pose, also between limbs") {
  TwoSimulations simulations(GENERATE("cheetah", "walker", "gymnasium/half_cheetah"));
  int with_floor = 0;
  int between_limbs = 0;
  for (int pose = 0; pose < 2000; ++pose) {
    CAPTURE(simulations.quick.name(), pose);
    simulations.both([](Physics& physics) { physics.reset(); });
    // As in the cheetah's reset, the first half step still belongs to the default pose.
    simulations.draw(&mjData::qpos, simulations.quick.qpos().size(), 3);
    simulations.both([](Physics& physics) { physics.advance_as_computed(1); });
    REQUIRE(differences(simulations) == none);
    const mjData& data = simulations.quick.data();
    for (const mjContact& contact : std::span(data.contact, data.contact + data.ncon)) {
      ++(contact.geom[0] == 0 ? with_floor : between_limbs);
    }
  }
  CHECK(with_floor > 1000);
  // The others' limbs pass through one another.
  CHECK((simulations.quick.name() != "cheetah" || between_limbs > 1000));
}

TEST_CASE("after a short step, what MuJoCo computes on demand is out of date") {
  TwoSimulations simulations("cheetah");
  mjData& data = simulations.quick.data();
  data.flg_energypos = data.flg_energyvel = data.flg_subtreevel = data.flg_rnepost = true;
  simulations.quick.advance(1);
  CHECK_FALSE((data.flg_energypos || data.flg_energyvel || data.flg_subtreevel));
  CHECK_FALSE(data.flg_rnepost);
}

TEST_CASE("a value that is no number ends short steps with MuJoCo's error, until a reset") {
  const auto field_and_name =
      GENERATE(std::pair(&mjData::ctrl, "CTRL"), std::pair(&mjData::qpos, "QPOS"),
               std::pair(&mjData::qfrc_applied, "QACC"));
  TwoSimulations simulations("cheetah");
  simulations.both([&](Physics& physics) {
    (physics.data().*field_and_name.first)[1] = NAN;
    CHECK_THROWS_WITH(physics.advance(3),
                      Catch::Matchers::ContainsSubstring(field_and_name.second));
  });
  simulations.both([](Physics& physics) {
    physics.reset();
    physics.advance(50);
  });
  CHECK(differences(simulations) == none);
}

TEST_CASE("a change to the model takes effect, although short steps know nothing of it") {
  TwoSimulations simulations("cheetah");
  simulations.both([](Physics& physics) {
    physics.advance(5);
    physics.model().opt.viscosity = 1;
    physics.skip_extras();
    physics.advance(5);
  });
  CHECK(simulations.quick.data().qfrc_fluid[1] != 0);
  CHECK(differences(simulations) == none);
}

TEST_CASE("MuJoCo's callbacks for controls and for passive forces are called") {
  mjfGeneric* const callback = GENERATE(&mjcb_control, &mjcb_passive);
  TwoSimulations simulations("cheetah");
  *callback = [](const mjModel* /*model*/, mjData* data) { data->qfrc_applied[0] = 7; };
  simulations.quick.advance(1);
  *callback = nullptr;
  CHECK(simulations.quick.data().qfrc_applied[0] == 7);
}

TEST_CASE("other models and the extras rule out short steps") {
  for (const char* model : {"humanoid", "cartpole", "gymnasium/hopper"}) {
    Physics physics(model);
    physics.skip_extras();
    CHECK_FALSE(physics.takes_short_steps());
  }
  CHECK_FALSE(Physics("cheetah").takes_short_steps());
}

}  // namespace
}  // namespace rlbench::physics

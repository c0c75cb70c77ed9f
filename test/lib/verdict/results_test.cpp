#include "lib/verdict/results.hpp"

#include <catch2/catch_test_macros.hpp>

#include "lib/model/pass_fail.hpp"

namespace rlbench::verdict {
namespace {

model::SideSamples side_with(std::vector<std::int64_t> hashes, double contacts) {
  return {.digest = std::to_string(hashes.back()),
          .metadata = {.trajectory = {.fields = {"qpos", "qvel"}, .hashes = std::move(hashes)},
                       .conditions = {{"contacts", contacts}, {"timestep", 0.002}}}};
}

/// The sides agree under the first seed, and not under the second.
model::Row judged(Sides<std::optional<bool>> repeats) {
  const auto base = side_with({1, 2, 3, 4}, 2);
  model::Row row{.verdict = model::Verdict::ok};
  judge_results({.pairs = {{.sides = {.base = base, .head = base}},
                           {.sides = {.base = base, .head = side_with({1, 2, 3, 5}, 4)}}},
                 .repeats = repeats},
                row);
  return row;
}

}  // namespace

TEST_CASE("results that differ under any seed are changed, at their first difference") {
  auto row = judged({.base = true, .head = true});
  const auto first = row.first_difference.value_or(model::FirstDifference());
  CHECK(first.step == 1);
  CHECK(first.field == "qvel");
  REQUIRE(row.conditions.size() == 1);
  CHECK(row.conditions.front().value.head == 3);
  CHECK_FALSE(fails_gate(row, {}));
  CHECK(fails_gate(row, {.changed = true}));
  row.accepted = true;
  CHECK_FALSE(fails_gate(row, {.changed = true}));
}

TEST_CASE("results are not called changed unless both sides were seen to repeat themselves") {
  const auto by_chance = judged({.base = true, .head = false});
  CHECK_FALSE(by_chance.results_changed.has_value());
  CHECK(by_chance.unrepeatable.head);
  const auto interrupted = judged({.base = true});
  CHECK_FALSE(interrupted.results_changed.has_value());
  CHECK_FALSE(interrupted.unrepeatable.head);
}

}  // namespace rlbench::verdict

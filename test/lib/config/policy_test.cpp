#include <catch2/catch_test_macros.hpp>

#include "lib/config/policy.hpp"

namespace rlbench::config {
namespace {

using Words = std::vector<std::string>;

/// Each copy has a threshold of its own: base 1, head 2, the work tree 3 and the target 4.
PolicySources all_copies(bool inside_actions) {
  return {.work_tree = Policy{.threshold_pct = 3},
          .sides = Sides<Policy>{.base = {.threshold_pct = 1}, .head = {.threshold_pct = 2}},
          .target = Policy{.threshold_pct = 4},
          .inside_actions = inside_actions};
}

double threshold_of(const PolicySources& sources) {
  return effective_policy(sources, {}).used.threshold_pct;
}

}  // namespace

TEST_CASE("outside Actions the work tree's thresholds count, or else head's") {
  auto sources = all_copies(false);
  CHECK(threshold_of(sources) == 3);
  CHECK_FALSE(effective_policy(sources, {}).by_old_names);
  sources.work_tree.reset();
  CHECK(threshold_of(sources) == 2);
  CHECK(threshold_of({}) == 5);
}

TEST_CASE("inside Actions the target's thresholds count, or else base's, under the old names") {
  auto sources = all_copies(true);
  CHECK(threshold_of(sources) == 4);
  sources.target.reset();
  CHECK(threshold_of(sources) == 1);
  CHECK(effective_policy(sources, {}).by_old_names);
  sources.sides.reset();
  CHECK(threshold_of(sources) == 3);
}

TEST_CASE("a change brings its own aliases, even where base's thresholds count") {
  const PolicySources sources{.work_tree = Policy{.aliases = {{"a", "new"}}},
                              .target = Policy{.aliases = {{"a", "old"}, {"b", "kept"}}},
                              .inside_actions = true};
  CHECK(effective_policy(sources, {}).used.aliases ==
        std::map<std::string, std::string>{{"a", "new"}, {"b", "kept"}});
}

TEST_CASE("flags outrank every file, and its patterns") {
  const Policy own{.thresholds = {{.pattern = Pattern("a", ""), .pct = 50}}};
  CHECK(effective_policy({.work_tree = own}, {}).used.threshold_for("a") == 50);
  const auto used = effective_policy({.target = own, .inside_actions = true},
                                     {.threshold_pct = 7, .memory_threshold_pct = 8})
                        .used;
  CHECK(used.threshold_for("a") == 7);
  CHECK(used.memory.threshold_pct == 8);
}

TEST_CASE("the command to repeat a run names the limits that head's checkout would not give") {
  CHECK(effective_policy(all_copies(true), {}).flags_to_repeat() == Words{"--threshold", "4"});
  CHECK(effective_policy(all_copies(true), {.threshold_pct = 9}).flags_to_repeat().empty());
  CHECK(effective_policy({.sides = Sides<Policy>{}}, {}).flags_to_repeat().empty());
}

}  // namespace rlbench::config

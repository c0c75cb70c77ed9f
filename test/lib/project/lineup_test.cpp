#include "lib/project/lineup.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace rlbench::project {
namespace {

using Names = std::vector<std::string>;

std::vector<compare::Entrant> entrants(const Names& names, const Names& tags = {}) {
  std::vector<compare::Entrant> result;
  for (const auto& name : names) {
    result.push_back({.benchmark = {.fullname = name, .name = name, .tags = tags}});
  }
  return result;
}

Names spelled(const std::vector<Match>& matches) {
  Names result;
  for (const auto& [base, head] : matches) {
    result.push_back((base ? base->benchmark.fullname : "") + ">" +
                     (head ? head->benchmark.fullname : ""));
  }
  return result;
}

}  // namespace

TEST_CASE("an alias joins a removed name to an added one, and never takes a name that lives on") {
  const auto base = entrants({"old", "kept", "gone"});
  const auto head = entrants({"kept", "new"});
  CHECK(spelled(line_up(base, head, {})) == Names{"kept>kept", ">new", "old>", "gone>"});
  CHECK(spelled(line_up(base, head, {}, {{"old", "new"}, {"gone", "kept"}})) ==
        Names{"kept>kept", "old>new", "gone>"});
}

TEST_CASE("a slow benchmark runs only when asked for") {
  const auto slow = entrants({"a"}, {"slow"});
  CHECK_THROWS_WITH(line_up(slow, slow, {}), Catch::Matchers::ContainsSubstring("tagged slow"));
  CHECK(line_up(slow, slow, {.slow_too = true}).size() == 1);
  CHECK(line_up(slow, slow, {.patterns = {suite::Pattern("a", "")}}).size() == 1);
}

TEST_CASE("a change cannot dodge the gate by tagging a benchmark slow") {
  CHECK(spelled(line_up(entrants({"a"}), entrants({"a"}, {"slow"}), {})) == Names{"a>a"});
}

}  // namespace rlbench::project

#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <ranges>
#include <set>

#include "lib/verdict/comparison.hpp"

namespace rlbench::verdict {
namespace {

using Names = std::vector<std::string>;

std::vector<model::Benchmark> listed(const Names& names, const Names& tags = {}) {
  std::vector<model::Benchmark> result;
  for (const auto& name : names) {
    result.push_back({.fullname = name, .name = name, .tags = tags});
  }
  return result;
}

/// "base's name>head's name" for each benchmark of the shard.
Names spelled(const std::vector<Match>& matches) {
  Names result;
  for (const auto& match : matches | std::views::filter(&Match::in_shard)) {
    result.push_back(match.fullname.base + ">" + match.fullname.head);
  }
  return result;
}

}  // namespace

TEST_CASE("an alias joins a removed name to an added one, and never takes a name that lives on") {
  const Listings listings{.base = listed({"gone", "old", "kept"}), .head = listed({"kept", "new"})};
  CHECK(spelled(match_benchmarks(listings, {}, {})) == Names{"kept>kept", ">new", "gone>", "old>"});
  CHECK(spelled(match_benchmarks(listings, {},
                                 {.used = {.aliases = {{"old", "new"}, {"gone", "kept"}}}})) ==
        Names{"kept>kept", "old>new", "gone>"});
}

TEST_CASE("an exact name selects itself alone") {
  const auto all =
      listed({"a.py::step[small]", "a.py::steps[large]", "a.py::sum", "a.py::sum_all"});
  const auto selected = [&](const char* typed) {
    Names names;
    for (const auto& match : match_benchmarks({.head = all}, {.patterns = {{typed, "-k"}}}, {})) {
      names.insert(names.end(), match.selected ? 1 : 0, match.name());
    }
    return names;
  };
  CHECK(selected("step[small]") == Names{"a.py::step[small]"});
  CHECK(selected("tep[small]") == Names{"a.py::step[small]"});
  CHECK(selected("a.py::sum") == Names{"a.py::sum"});
  CHECK(selected("sum") == Names{"a.py::sum"});
  CHECK(selected("su[m]") == Names{"a.py::sum", "a.py::sum_all"});
}

TEST_CASE("an exact name has a threshold of its own, and head cannot narrow base's pattern") {
  const auto thresholds = [](const Listings& listings, bool inside_actions) {
    std::vector<double> found;
    for (const auto& match :
         match_benchmarks(listings, {},
                          {.used = {.thresholds = {{.pattern = {"sum", "a test"}, .pct = 1}}},
                           .by_old_names = inside_actions})) {
      found.push_back(match.rule.threshold_pct);
    }
    return found;
  };
  const auto both = listed({"sum_all", "sum"});
  CHECK(thresholds({.base = both, .head = both}, false) == std::vector{5.0, 1.0});
  CHECK(thresholds({.base = listed({"sum_all"}), .head = both}, true) == std::vector{1.0, 1.0});
}

TEST_CASE("of two aliases to one name, the first in base's order counts") {
  const auto matches = match_benchmarks({.base = listed({"z", "a"}), .head = listed({"new"})}, {},
                                        {.used = {.aliases = {{"a", "new"}, {"z", "new"}}}});
  CHECK(spelled(matches) == Names{"z>new", "a>"});
  CHECK(matches.front().pick<int>({10, 11}, {20}) ==
        Sides<std::optional<int>>{.base = 10, .head = 20});
}

TEST_CASE("a slow benchmark runs only when asked for") {
  const Listings slow{.base = listed({"a"}, {"slow"}), .head = listed({"a"}, {"slow"})};
  CHECK_THROWS_WITH(select_benchmarks(slow, {}), Catch::Matchers::ContainsSubstring("tagged slow"));
  CHECK(spelled(select_benchmarks(slow, {.slow_too = true})) == Names{"a>a"});
  CHECK(spelled(select_benchmarks(slow, {.patterns = {config::Pattern("a", "")}})) == Names{"a>a"});
}

TEST_CASE("a change cannot dodge the gate by tagging a benchmark slow") {
  CHECK(spelled(select_benchmarks({.base = listed({"a"}), .head = listed({"a"}, {"slow"})}, {})) ==
        Names{"a>a"});
}

TEST_CASE("a renamed benchmark keeps the threshold of its old name where base's count") {
  const Listings listings{.base = listed({"old"}), .head = listed({"new"})};
  const config::Policy used{.thresholds = {{.pattern = config::Pattern("old", ""), .pct = 2}},
                            .aliases = {{"old", "new"}}};
  CHECK(match_benchmarks(listings, {}, {.used = used}).at(0).rule.threshold_pct == 5);
  CHECK(match_benchmarks(listings, {}, {.used = used, .by_old_names = true})
            .at(0)
            .rule.threshold_pct == 2);
}

TEST_CASE("shards get equal shares that make up the whole, and one allowance for false alarms") {
  CHECK(rc::check([](std::set<std::string> names) {
    names.erase("");
    const int count = *rc::gen::inRange(1, 9);
    std::multiset<std::string> dealt;
    for (const int index : std::views::iota(1, count + 1)) {
      const auto share_of = [&](const Names& order) {
        std::set<std::string> share;
        for (const auto& match :
             match_benchmarks({.base = listed(order), .head = listed(order)},
                              {.shard = {.index = index, .count = count}}, {})) {
          RC_ASSERT(match.rule.benchmarks == names.size());
          if (match.in_shard) {
            share.insert(match.name());
          }
        }
        return share;
      };
      const auto share = share_of({names.begin(), names.end()});
      RC_ASSERT(share == share_of({names.rbegin(), names.rend()}));
      RC_ASSERT(share.size() - (names.size() / static_cast<std::size_t>(count)) <= 1U);
      dealt.insert(share.begin(), share.end());
    }
    RC_ASSERT(dealt == std::multiset(names.begin(), names.end()));
  }));
}

TEST_CASE("a comparison says what head loosens and removes, and which settings did nothing") {
  const config::Policy head{.thresholds = {{.pattern = config::Pattern("a", ""), .pct = 9},
                                           {.pattern = config::Pattern("z", ""), .pct = 1}}};
  const auto policy = config::effective_policy({.sides = Sides<config::Policy>{.head = head}},
                                               {.accepted = {config::Pattern("a", "")}});
  const auto matches = match_benchmarks({.base = listed({"a", "b"}), .head = listed({"a"})},
                                        {.patterns = {config::Pattern("a", "")}}, policy);
  const auto comparison = with_policy({.rows = {{.fullname = "a"}}}, matches, {}, policy);
  CHECK(comparison.rows.at(0).accepted);
  CHECK(comparison.all_fullnames == Names{"a"});
  CHECK(comparison.also_removed == Names{"b"});
  CHECK(comparison.loosened ==
        std::vector<model::Loosening>{
            {.setting = "threshold", .fullname = "a", .value = {.base = 5, .head = 9}}});
  CHECK(comparison.warnings == Names{"the threshold pattern 'z' matches no benchmark"});
}

TEST_CASE("an excluded benchmark is counted, and not even -k selects it") {
  const config::EffectivePolicy policy{.used = {.excluded = {{"b", ""}, {"z", ""}}}};
  const auto all = listed({"a", "b", "bb"});
  const auto matches = select_benchmarks({.base = all, .head = all}, {}, policy);
  CHECK(spelled(matches) == Names{"a>a", "bb>bb"});
  const auto comparison = with_policy({}, matches, {}, policy);
  CHECK(comparison.excluded == Names{"b"});
  CHECK(comparison.warnings == Names{"the `exclude` pattern 'z' matches no benchmark"});
  CHECK_THROWS_WITH(select_benchmarks({.head = all}, {.patterns = {{"b", "-k"}}}, policy),
                    "every selected benchmark is excluded");
}

TEST_CASE("in a workflow, head can exclude only what fails on both sides, and is named for it") {
  const config::Policy base{.excluded = {{"^old", ""}}};
  const config::Policy head{.excluded = {{"^old", ""}, {"^b", ""}}, .aliases = {{"a", "old_a"}}};
  const auto policy = config::effective_policy(
      {.sides = Sides<config::Policy>{.base = base, .head = head}, .inside_actions = true}, {});
  const auto matches = match_benchmarks(
      {.base = listed({"a", "b1", "b2"}), .head = listed({"old_a", "b1", "b2"})}, {}, policy);
  CHECK(spelled(matches) == Names{"a>old_a", "b1>b1", "b2>b2"});
  const auto comparison =
      with_policy({.rows = {{.fullname = "b1", .failed = {.base = true, .head = true}},
                            {.fullname = "b2", .failed = {.head = true}}}},
                  matches, {}, policy);
  CHECK_FALSE(comparison.rows.at(0).failed.head);
  CHECK(comparison.rows.at(1).failed.head);
  CHECK(comparison.loosened ==
        std::vector<model::Loosening>{{.setting = "exclude", .pattern = "^b"},
                                      {.setting = "exclude", .fullname = "a"}});
}

}  // namespace rlbench::verdict

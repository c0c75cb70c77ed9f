#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "lib/profile/accumulator.hpp"

namespace rlbench::profile {
namespace {

using Catch::Approx;
using Samples = std::map<std::string, double>;

SideCounts tally(const Samples& samples) {
  SideCounts result{.seconds_per_call = 1e-6};
  for (const auto& [name, count] : samples) {
    result.counts[{{.name = "main"}, {.name = name}}] = static_cast<std::int64_t>(count);
  }
  return result;
}

ProfileAccumulator repeated(const Samples& base, const Samples& head) {
  ProfileAccumulator ledger;
  for (int pair = 0; pair < 5; ++pair) {
    ledger.add({.base = tally(base), .head = tally(head)});
  }
  return ledger;
}

/// Each process has a speed of its own, and each count a random error.
SideCounts noisy(Samples expected, std::mt19937_64& random) {
  const double speed = std::normal_distribution(1.0, 0.06)(random);
  for (auto& [name, count] : expected) {
    count = std::poisson_distribution(count * speed)(random);
  }
  return tally(expected);
}

}  // namespace

TEST_CASE("functions are listed by the growth of their own time per call") {
  const auto profile = repeated({{"hot", 700}, {"a", 100}, {"faster", 200}},
                                {{"hot", 700}, {"a", 200}, {"new", 150}})
                           .profile("cycles");
  CHECK(profile.samples == Sides<std::int64_t>{.base = 5000, .head = 5250});
  REQUIRE(profile.functions.size() == 2);
  CHECK(profile.functions[0].name == "new");
  CHECK(profile.functions[1].seconds_per_call.base == Approx(100e-6));
  CHECK(profile.functions[1].seconds_per_call.head == Approx(200e-6));
  REQUIRE(profile.stacks.size() == 4);
  CHECK(profile.stacks[0].frames == std::vector<std::string>{"main", "a"});
  CHECK(profile.stacks[0].seconds_per_call == profile.functions[1].seconds_per_call);
}

TEST_CASE("a growth within the error of counting is not listed, though every pair shows it") {
  CHECK(repeated({{"a", 500}, {"b", 500}}, {{"a", 520}, {"b", 480}}).profile("").functions.empty());
}

TEST_CASE("noise that often outgrows a planted slowdown seldom takes the first place from it") {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  constexpr int runs = 300;
  int first = 0;
  int outgrown = 0;
  for (int run = 0; run < runs; ++run) {
    ProfileAccumulator ledger;
    std::int64_t hot_growth = 0;
    const Stack hot{{.name = "main"}, {.name = "hot"}};
    for (int pair = 0; pair < 5; ++pair) {
      const Sides<SideCounts> sides{.base = noisy({{"hot", 990}, {"planted", 10}}, random),
                                    .head = noisy({{"hot", 990}, {"planted", 60}}, random)};
      hot_growth += sides.head.counts.at(hot) - sides.base.counts.at(hot);
      ledger.add(sides);
    }
    const auto functions = ledger.profile("").functions;
    first += static_cast<int>(!functions.empty() && functions[0].name == "planted");
    outgrown += static_cast<int>(hot_growth > 250);
  }
  CHECK(outgrown > runs / 15);
  CHECK(first > runs - (runs / 30));
}

TEST_CASE("set-up that is sampled with the calls is deducted, however much it grew") {
  const auto less_set_up = [](const Samples& all, double set_up) {
    auto result = tally(all);
    result.deducted = tally({{"set-up", set_up}}).counts;
    return result;
  };
  ProfileAccumulator ledger;
  for (int pair = 0; pair < 5; ++pair) {
    ledger.add({.base = less_set_up({{"set-up", 100}, {"call", 200}}, 104),
                .head = less_set_up({{"set-up", 900}, {"call", 300}}, 895)});
  }
  const auto profile = ledger.profile("");
  REQUIRE(profile.functions.size() == 1);
  CHECK(profile.functions[0].name == "call");
  REQUIRE(profile.stacks.size() == 1);
  CHECK(profile.stacks[0].seconds_per_call.head == Approx(300e-6));
}

TEST_CASE("a loss is explained by functions that grew, and ruled out when no time did") {
  const auto computing = repeated({{"a", 900}, {"b", 100}}, {{"a", 900}, {"b", 300}});
  CHECK(computing.explains(-20));
  CHECK_FALSE(computing.rules_out(-20));
  CHECK_FALSE(computing.explains(-50));
  const auto waiting = repeated({{"a", 1000}}, {{"a", 1000}});
  CHECK_FALSE(waiting.explains(-20));
  CHECK(waiting.rules_out(-20));
  CHECK(repeated({}, {}).rules_out(-20));
}

TEST_CASE("a profile's size is bounded") {
  Samples head;
  for (int i = 0; i < 1000; ++i) {
    head[std::to_string(i)] = 100 + i;
  }
  const auto profile = repeated({{"a", 1000}}, head).profile("");
  CHECK(profile.functions.size() == 20);
  CHECK(profile.functions.at(0).name == "999");
  CHECK(profile.stacks.size() == 300);
}

}  // namespace rlbench::profile

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>

#include "lib/measure/pair.hpp"
#include "lib/stats/estimator.hpp"
#include "test/lib/measure/fakes.hpp"

namespace rlbench::measure {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

struct OnePair : TwoSides {
  model::PairSamples measure() { return measure_pair(built(), options, setup, machine); }

  /// Gives both sides rounds that are long enough to be sliced.
  void lengthen_rounds() {
    base.behaviour.seconds_per_call = head.behaviour.seconds_per_call = 0.2;
  }

  suite::RunOptions options;
  PairSetup setup;
};

double change_in(const model::PairSamples& pair) {
  return stats::to_percent(stats::log_ratio(pair));
}

}  // namespace

TEST_CASE_METHOD(OnePair, "a pair measures the change, with one side running at a time") {
  head.behaviour.seconds_per_call = 0.0125;
  const auto pair = measure();
  CHECK(change_in(pair) == Approx(-20));
  CHECK(pair.sides.base.rounds.size() == 80);
  CHECK(pair.sides.head.rounds.size() == 80);
  CHECK_FALSE(pair.sliced);
  CHECK(machine.most_thawed == 1);
}

TEST_CASE_METHOD(OnePair, "rounds come in blocks of ABBA and BAAB, in no fixed order") {
  measure();
  const auto recorded = machine.rounds.substr(machine.rounds.size() - 80);
  std::set<std::string> blocks;
  for (std::size_t at = 0; at < recorded.size(); at += 4) {
    blocks.insert(recorded.substr(at, 4));
  }
  CHECK(blocks == std::set<std::string>{"bhhb", "hbbh"});
}

TEST_CASE_METHOD(OnePair, "either side may be set up first") {
  std::set<std::string> orders;
  for (int i = 0; i < 10; ++i) {
    machine.set_ups.clear();
    measure();
    orders.insert(machine.set_ups);
  }
  CHECK(orders == std::set<std::string>{"bh", "hb"});
}

TEST_CASE_METHOD(OnePair, "a short call is repeated, as often in every later pair") {
  base.behaviour.seconds_per_call = head.behaviour.seconds_per_call = 3e-6;
  CHECK(measure().sides.head.iterations == 167);
  head.behaviour.seconds_per_call = 6e-6;
  const auto later = measure();
  CHECK(later.sides.head.iterations == 167);
  CHECK(change_in(later) == Approx(-50));
}

TEST_CASE_METHOD(OnePair, "the sides share one core, unless either runs threads at once") {
  CHECK_FALSE(measure().parallel);
  CHECK(base.cores.size() == 1);
  CHECK(base.cores == head.cores);
  head.behaviour.threads = "RR";
  const auto pair = measure();
  CHECK(pair.parallel);
  CHECK(pair.cores == 2);
  CHECK(base.cores.empty());
}

TEST_CASE_METHOD(OnePair, "long rounds are sliced, and charged only with their own slices") {
  lengthen_rounds();
  head.behaviour.seconds_per_call = 0.25;
  const auto pair = measure();
  REQUIRE(pair.sliced);
  CHECK(pair.sides.base.rounds.front().seconds == Approx(0.2));
  CHECK(change_in(pair) == Approx(-20));
  CHECK(machine.switches > 25 * std::ssize(pair.sides.base.rounds));
  CHECK(machine.most_thawed == 1);
}

TEST_CASE_METHOD(OnePair, "rounds of a few milliseconds are sliced if they are self-contained") {
  head.behaviour.seconds_per_call = 0.0125;
  machine.writes = 0;
  const auto pair = measure();
  CHECK(pair.finely_sliced);
  CHECK(change_in(pair) == Approx(-20).margin(0.01));
  CHECK(machine.switches > 10 * std::ssize(pair.sides.base.rounds));

  setup = {};
  head.behaviour.threads = "RS";
  CHECK_FALSE(measure().sliced);
}

TEST_CASE_METHOD(OnePair, "rounds are not sliced where a freeze would hide work") {
  lengthen_rounds();
  SECTION("a side sleeps") { head.behaviour.threads = "S"; }
  SECTION("the work is on a GPU") { options.assignment.gpu = "a card"; }
  CHECK_FALSE(measure().sliced);
  CHECK(head.seeds.size() == 1);
}

TEST_CASE_METHOD(OnePair, "with slice = false on either side, the sides never exist together") {
  lengthen_rounds();
  head.behaviour.seconds_per_call = 0.25;
  auto apart = base.built();
  apart.may_overlap = false;
  const suite::BuiltSides sides{.base = apart, .head = head.built()};
  for (int i = 0; i < 3; ++i) {
    const auto pair = measure_pair(sides, options, setup, machine);
    CHECK_FALSE(pair.sliced);
    CHECK(change_in(pair) == Approx(-20));
  }
  CHECK(machine.most_alive == 1);
}

TEST_CASE_METHOD(OnePair, "sides that collide in their set-up are kept apart, with a warning") {
  base.behaviour.needs_the_port = head.behaviour.needs_the_port = true;
  CHECK(measure().both_ran());
  CHECK(measure().both_ran());
  REQUIRE(setup.warnings.size() == 1);
  CHECK_THAT(*setup.warnings.begin(), ContainsSubstring("found its port in use"));
}

TEST_CASE_METHOD(OnePair, "a cold benchmark is the first call of each process") {
  base.behaviour = {.seconds_per_call = 1e-6, .first_call_seconds = 0.01, .cold = true};
  head.behaviour = {.seconds_per_call = 1e-6, .first_call_seconds = 0.04, .cold = true};
  SECTION("on both sides") {}
  SECTION("also where only one asks for that") { head.behaviour.cold = false; }
  for (int i = 0; i < 2; ++i) {
    const auto pair = measure();
    CHECK(pair.sides.head.rounds.size() == 1);
    CHECK(change_in(pair) == Approx(-75).margin(0.1));
  }
}

TEST_CASE_METHOD(OnePair, "a first call that is far slower than the rest is reported") {
  head.behaviour.first_call_seconds = 1;
  CHECK(change_in(measure()) == Approx(0).margin(1e-3));
  REQUIRE(setup.warnings.size() == 1);
  CHECK_THAT(*setup.warnings.begin(), ContainsSubstring("first call"));
}

TEST_CASE_METHOD(OnePair, "a sliced pair that proves unsliceable is redone whole") {
  lengthen_rounds();
  SECTION("it got on while frozen") { head.behaviour.spins = true; }
  SECTION("it slept") { head.behaviour.sleeps_when_sliced = true; }
  const auto pair = measure();
  CHECK_FALSE(pair.sliced);
  CHECK(change_in(pair) == Approx(0).margin(1e-3));
  CHECK(head.seeds.size() == 2);
  CHECK(setup.warnings.empty());
  measure();
  CHECK(head.seeds.size() == 3);
}

TEST_CASE_METHOD(OnePair,
                 "a side that fails only while rounds overlap is kept apart, with a warning") {
  lengthen_rounds();
  base.behaviour.fails_when_sliced = true;
  CHECK_FALSE(measure().sliced);
  REQUIRE(setup.warnings.size() == 1);
  CHECK_THAT(*setup.warnings.begin(),
             ContainsSubstring("base exited with status 1 while the sides' rounds overlapped"));
}

TEST_CASE_METHOD(OnePair, "a pair during which rlbench was suspended is redone") {
  machine.resumed_at_check = 2;
  measure();
  CHECK(head.seeds.size() == 2);
}

TEST_CASE_METHOD(OnePair, "a round that outlasts the timeout stops its side, whole or sliced") {
  lengthen_rounds();
  options.timeout_seconds = 1;
  SECTION("from the first pair") {}
  SECTION("in a later pair") { CHECK(measure().sliced); }
  head.behaviour.seconds_per_call = 5;
  CHECK_THROWS_WITH(measure(), ContainsSubstring("a round took over 1 s"));
  CHECK(machine.alive == 0);
}

}  // namespace rlbench::measure

#include "lib/measure/pass.hpp"
#include "lib/model/pass_fail.hpp"

#include <rapidcheck.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <ranges>

#include "lib/measure/scheduler.hpp"
#include "lib/measure/time_left.hpp"
#include "lib/verdict/measured.hpp"
#include "test/lib/measure/fakes.hpp"

namespace rlbench::measure {
namespace {

using model::Verdict;

/// A suite of ten benchmarks. The first is `subject`, and the others never change.
struct WholeSuite : TwoSides {
  void run(const Sides<Behaviour>& subject, std::optional<double> budget_seconds = {}) {
    benchmarks.reserve(10);
    for (int i = 0; i < 10; ++i) {
      const auto how = i == 0 ? subject : Sides<Behaviour>();
      const auto name = std::to_string(i);
      benchmarks.emplace_back(
          suite::BuiltSides{.base = base.add(name, how.base), .head = head.add(name, how.head)},
          stats::RuleParameters{});
    }
    progress::Progress silent;
    stop = measure_all(benchmarks, {}, budget_seconds, machine, silent);
  }

  [[nodiscard]] const model::BenchmarkSamples& samples(std::size_t i = 0) const {
    return benchmarks.at(i).samples();
  }

  [[nodiscard]] model::Row row(std::size_t i = 0) const {
    return verdict::judge_samples(samples(i), benchmarks.at(i).rule(), {}, stop);
  }

  void check_that_passes_cleared_the_others() const {
    for (std::size_t i = 1; i < benchmarks.size(); ++i) {
      CAPTURE(i);
      CHECK(row(i).verdict == Verdict::ok);
      CHECK(row(i).change_pct.value_or(1) == Catch::Approx(0).margin(1e-3));
      CHECK_FALSE(samples(i).suspect);
    }
  }

  std::vector<BenchmarkMeasurement> benchmarks;
  model::StopReason stop = model::StopReason::finished;
};

}  // namespace

TEST_CASE_METHOD(WholeSuite, "three passes clear a quiet suite, with one side running at a time") {
  run({});
  CHECK(row().verdict == Verdict::ok);
  check_that_passes_cleared_the_others();
  CHECK(head.seeds == std::vector<std::uint64_t>{1, 2, 3});
  CHECK(machine.most_thawed == 1);
  CHECK(samples().pairs.at(0).sides.head.rounds.size() == 40);
  CHECK(samples().pairs.at(1).sides.head.rounds.size() < 10);
}

TEST_CASE_METHOD(WholeSuite, "a change is claimed only from processes that served it alone") {
  run({.head = {.seconds_per_call = 0.0125}});
  CHECK(row().verdict == Verdict::regression);
  CHECK(samples().pairs.size() == 5);
  CHECK(std::ranges::none_of(samples().pairs, &model::PairSamples::in_pass));
  CHECK_FALSE(samples().set_aside.empty());
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a crash in a pass is pinned on its benchmark, and the rest go on") {
  run({.head = {.fails_from = 1}});
  CHECK(row().failed == Sides<bool>{.base = false, .head = true});
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a benchmark that fails only after others is judged alone") {
  run({.head = {.fails_after_others = true}});
  CHECK(row().verdict == Verdict::ok);
  REQUIRE(samples().warnings.size() == 1);
  CHECK(samples().warnings.begin()->contains("served other benchmarks"));
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a thread that is left at work slows no other benchmark") {
  run({.head = {.leaves_a_thread = true}});
  CHECK(samples().suspect);
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a pass does not clear a benchmark that needs more memory") {
  run({.head = {.bytes = 20 << 20}});
  CHECK(model::memory_regressed(row()));
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a cold call gets a fresh process for each pair") {
  run({.base = {.first_call_seconds = 0.01, .cold = true},
       .head = {.first_call_seconds = 0.07, .cold = true}});
  CHECK(row().change_pct.value_or(0) == Catch::Approx(-75).margin(0.1));
  CHECK(samples().set_aside.empty());
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "no pass starts that would outlast the budget") {
  base.start_seconds = head.start_seconds = 5;
  run({}, 25);
  CHECK(stop == model::StopReason::out_of_budget);
  CHECK(head.seeds.size() == 2);
  CHECK(machine.seconds < 25);
  CHECK(row().verdict == Verdict::inconclusive);
  CHECK(seconds_left(benchmarks, 10).value_or(0) > 20);
}

TEST_CASE_METHOD(WholeSuite, "a tight budget decides the quick benchmarks rather than none") {
  run({.base = {.seconds_per_call = 0.4}, .head = {.seconds_per_call = 0.4}}, 16);
  CHECK(row().verdict == Verdict::inconclusive);
  check_that_passes_cleared_the_others();
  // The long pair was put off, not left out.
  CHECK(samples(1).pairs.at(0).sides.head.rounds.size() < 10);
  CHECK(samples(1).pairs.at(1).sides.head.rounds.size() == 40);
}

TEST_CASE_METHOD(WholeSuite, "a budget is not spent on a benchmark that is too noisy for it") {
  base.start_seconds = head.start_seconds = 5;
  run({.base = {}, .head = {.noise = 0.04}}, 48);
  REQUIRE(samples().pairs.size() == 3);
  const std::vector all(std::from_range,
                        benchmarks | std::views::transform([](auto& each) { return &each; }));
  CHECK(those_that_fit(all, 30, 10) == std::vector(all.begin() + 1, all.end()));
  CHECK(those_that_fit(all, 300, 10) == all);
}

TEST_CASE_METHOD(WholeSuite, "scattered rounds get no more than their share of a budget") {
  run({.base = {.seconds_per_call = 0.02}, .head = {.seconds_per_call = 0.02, .jitter = 1}}, 16);
  CHECK(samples().set_aside.at(0).sides.head.rounds.size() <= 10);
}

TEST_CASE_METHOD(WholeSuite, "a budget does not spend the long pair on what looks slower") {
  run({.base = {.seconds_per_call = 0.01}, .head = {.seconds_per_call = 0.012}}, 16);
  CHECK(row().verdict == Verdict::regression);
  REQUIRE(samples().set_aside.size() == 2);
  CHECK(samples().set_aside.back().sides.head.rounds.size() < 10);
}

TEST_CASE("a large loss is decided in a budget that does not last for one pass") {
  TwoSides sides;
  std::vector<BenchmarkMeasurement> benchmarks;
  for (int i = 0; i < 300; ++i) {
    const auto name = std::to_string(i);
    benchmarks.emplace_back(
        suite::BuiltSides{.base = sides.base.add(name, {}),
                          .head = sides.head.add(name, {.seconds_per_call = 0.03})},
        stats::RuleParameters{});
  }
  progress::Progress silent;
  const auto stop = measure_all(benchmarks, {}, 12, sides.machine, silent);
  CHECK(std::ranges::any_of(benchmarks, [](auto& each) { return each.samples().pairs.empty(); }));
  CHECK(std::ranges::count(benchmarks, Verdict::regression, [&](const auto& each) {
          return verdict::judge_samples(each.samples(), each.rule(), {}, stop).verdict;
        }) == 1);
}

TEST_CASE_METHOD(WholeSuite, "sides are set up at once only until a pass meets a thread pool") {
  const std::string threads = GENERATE("R", "RR");
  run({.base = {.threads = threads}, .head = {.threads = threads}});
  REQUIRE(head.seeds.size() == 3);
  // The first two passes are each other's reverse, so each other benchmark follows it in one.
  CHECK((threads == "R" ? machine.set_ups_at_once == 60 : machine.set_ups_at_once <= 38));
}

TEST_CASE_METHOD(WholeSuite, "a pair ends early once its threads starve on one core") {
  const Behaviour hiding{.seconds_per_call = 0.04, .hides_a_thread = true};
  base.behaviour = head.behaviour = hiding;
  Pass pass(std::array{built()}, {}, machine);
  PairSetup setup;
  CHECK_FALSE(pass.measure_next(setup, {}).pair);
  CHECK(setup.parallel);
  CHECK(machine.rounds.size() < 20);
}

TEST_CASE_METHOD(WholeSuite, "every second of measuring is put down to one of its parts") {
  base.start_seconds = head.start_seconds = 1;
  run({});
  CHECK(machine.spent.start_ups == Catch::Approx(6));
  CHECK(machine.spent.start_ups + machine.spent.set_ups + machine.spent.rounds ==
        Catch::Approx(machine.seconds));
  CHECK(seconds_left(benchmarks, 2) == 0);
}

TEST_CASE("a pass serves each benchmark once, and keeps those that share a set-up together") {
  CHECK(rc::check([](const std::vector<bool>& starts_a_group, std::uint8_t pair_of_passes) {
    std::vector<model::Benchmark> benchmarks;
    int group = 0;
    for (const bool starts : starts_a_group) {
      group += starts ? 1 : 0;
      benchmarks.push_back(
          {.fullname = std::to_string(benchmarks.size()), .shared_set_up = std::to_string(group)});
    }
    const std::vector listed(
        std::from_range,
        benchmarks | std::views::transform([](const auto& each) { return &each; }));
    auto order = order_of_pass(listed, (2U * pair_of_passes) + 1);
    for (const auto [listed_place, served] : std::views::zip(benchmarks, order)) {
      RC_ASSERT(benchmarks[served].shared_set_up == listed_place.shared_set_up);
    }
    RC_ASSERT(std::ranges::is_permutation(order, std::views::iota(0UZ, benchmarks.size())));
    std::ranges::reverse(order);
    RC_ASSERT(order == order_of_pass(listed, (2U * pair_of_passes) + 2));
  }));
}

}  // namespace rlbench::measure

#include "lib/measure/pass.hpp"
#include "lib/model/pass_fail.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <ranges>

#include "lib/measure/scheduler.hpp"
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
      CHECK(std::ranges::all_of(samples(i).pairs, &model::PairSamples::in_pass));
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
  CHECK(samples().pairs.at(0).sides.head.rounds.size() >= 40);
  CHECK(samples().pairs.at(1).sides.head.rounds.size() < 10);
}

TEST_CASE_METHOD(WholeSuite, "passes convict a loss, with short pairs and no other processes") {
  run({.head = {.seconds_per_call = 0.0125}});
  CHECK(row().verdict == Verdict::regression);
  CHECK(head.seeds == std::vector<std::uint64_t>{1, 2, 3, 4, 5});
  CHECK(std::ranges::count(samples().pairs, true, &model::PairSamples::is_long) == 1);
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "pairs stay long for a benchmark that stalls") {
  run({.base = {.seconds_per_call = 0.003},
       .head = {.seconds_per_call = 0.003, .stall_period = 60, .stall_seconds = 0.2}});
  CHECK(row().verdict == Verdict::regression);
  CHECK(std::ranges::all_of(samples().pairs, &model::PairSamples::is_long));
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a wait that spins, of which fine slices show half, does not pass") {
  machine.writes = 0;
  run({.head = {.spin_seconds = 0.0008}});
  CHECK(row().verdict == Verdict::regression);
  CHECK(row().change_pct.value_or(0) == Catch::Approx(-7.4).margin(0.1));
  CHECK(std::ranges::all_of(samples(1).pairs, &model::PairSamples::finely_sliced));
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a crash in a pass is pinned on its benchmark, and the rest go on") {
  run({.head = {.fails_from = 1}});
  CHECK(row().failed == Sides<bool>{.base = false, .head = true});
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a benchmark that fails only in a fork gets fresh processes") {
  run({.head = {.fails_in_forks = true}});
  CHECK(row().verdict == Verdict::ok);
  REQUIRE(samples().warnings.size() == 1);
  CHECK(samples().warnings.begin()->starts_with("in a fork, head exited"));
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a worker that turns out unable to fork serves no second benchmark") {
  head.forks = false;
  run({});
  for (std::size_t i = 0; i < benchmarks.size(); ++i) {
    CHECK(row(i).verdict == Verdict::ok);
    CHECK(std::ranges::none_of(samples(i).pairs, &model::PairSamples::in_pass));
  }
}

TEST_CASE_METHOD(WholeSuite, "after a failed tear-down, each benchmark of the pass runs alone") {
  head.fails_at_dismissal = true;
  run({});
  CHECK(std::ranges::none_of(benchmarks,
                             [](const auto& each) { return each.samples().pairs.at(1).in_pass; }));
}

TEST_CASE_METHOD(WholeSuite, "a seed that fails both sides is blamed on both") {
  run({.base = {.fails_with_seed = 2}, .head = {.fails_with_seed = 2}});
  CHECK(row().failed == Sides<bool>{.base = true, .head = true});
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a benchmark that needs more memory gets the pairs to show it") {
  run({.head = {.bytes = 20 << 20}});
  CHECK(model::memory_regressed(row()));
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "a cold call gets a fresh process for each pair") {
  run({.base = {.first_call_seconds = 0.01, .cold = true},
       .head = {.first_call_seconds = 0.07, .cold = true}});
  CHECK(row().change_pct.value_or(0) == Catch::Approx(-75).margin(0.1));
  CHECK(std::ranges::none_of(samples().pairs, &model::PairSamples::in_pass));
  check_that_passes_cleared_the_others();
}

TEST_CASE_METHOD(WholeSuite, "no pass starts that would outlast the budget") {
  base.start_seconds = head.start_seconds = 5;
  run({}, 25);
  CHECK(stop == model::StopReason::out_of_budget);
  CHECK(head.seeds.size() == 2);
  CHECK(machine.seconds < 25);
  CHECK(row().verdict == Verdict::inconclusive);
}

TEST_CASE_METHOD(WholeSuite, "a tight budget decides the quick benchmarks rather than none") {
  run({.base = {.seconds_per_call = 0.4}, .head = {.seconds_per_call = 0.4}}, 25);
  CHECK(row().verdict == Verdict::inconclusive);
  check_that_passes_cleared_the_others();
  // The long pair was put off, not left out.
  CHECK(samples(1).pairs.at(0).sides.head.rounds.size() < 10);
  CHECK(samples(1).pairs.at(1).sides.head.rounds.size() >= 40);
}

TEST_CASE_METHOD(WholeSuite, "scattered rounds get no more than their share of a budget") {
  run({.base = {.seconds_per_call = 0.02}, .head = {.seconds_per_call = 0.02, .jitter = 1}}, 16);
  CHECK(samples().pairs.at(0).sides.head.rounds.size() <= 10);
}

TEST_CASE_METHOD(WholeSuite, "a budget that cannot decide all decides what looks slower") {
  run({.base = {.seconds_per_call = 0.01}, .head = {.seconds_per_call = 0.012}}, 5);
  CHECK(stop == model::StopReason::out_of_budget);
  CHECK(row().verdict == Verdict::regression);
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

TEST_CASE_METHOD(WholeSuite, "sides are set up at once, but not with or after a thread pool") {
  const std::string threads = GENERATE("R", "RR");
  run({.base = {.threads = threads}, .head = {.threads = threads}});
  REQUIRE(head.seeds.size() == 3);
  // Nothing is known of it in the first pass, and in the second no benchmark follows it.
  CHECK(machine.set_ups_at_once == (threads == "R" ? 30 : 26));
}

TEST_CASE_METHOD(WholeSuite, "a pair whose threads starve on one core is cut short and redone") {
  const Behaviour hiding{.seconds_per_call = 0.04, .hides_a_thread = true};
  const auto on_base = base.add("a", hiding);
  const auto on_head = head.add("a", hiding);
  Pass pass({.base = {&on_base}, .head = {&on_head}}, {}, machine);
  PairSetup setup;
  CHECK(pass.measure(0, setup, {}).pair.value_or(model::PairSamples()).parallel);
  CHECK(head.seeds.size() == 1);
  CHECK(machine.rounds.size() < 80 + 24);
}

TEST_CASE_METHOD(WholeSuite, "every second of measuring is put down to one of its parts") {
  base.start_seconds = head.start_seconds = 1;
  run({});
  CHECK(machine.spent.start_ups == Catch::Approx(6));
  CHECK(machine.spent.start_ups + machine.spent.set_ups + machine.spent.rounds ==
        Catch::Approx(machine.seconds));
}

}  // namespace rlbench::measure

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <deque>
#include <set>

#include "lib/measure/scheduler.hpp"
#include "lib/verdict/measured.hpp"
#include "test/lib/measure/fakes.hpp"

namespace rlbench::measure {
namespace {

using model::StopReason;
using model::Verdict;

struct Schedule {
  /// Adds a benchmark whose head has `label`, and whose base has a dot.
  void add(char label, const std::optional<Behaviour>& base, const std::optional<Behaviour>& head,
           std::size_t processes_alone = 1) {
    suite::BuiltSides built;
    if (base) {
      built.base = suites.emplace_back(machine, '.', *base).built();
    }
    if (head) {
      built.head = suites.emplace_back(machine, label, *head).built();
    }
    benchmarks.emplace_back(built, stats::RuleParameters{}, processes_alone);
  }

  StopReason run(std::optional<double> budget_seconds = {}) {
    progress::Progress silent;
    return stop = measure_all(benchmarks, {}, budget_seconds, machine, silent);
  }

  [[nodiscard]] model::Row row(std::size_t i = 0) const {
    return verdict::judge_samples(benchmarks.at(i).samples(), benchmarks.at(i).rule(), {}, stop);
  }
  [[nodiscard]] std::size_t pairs(std::size_t i = 0) const {
    return benchmarks.at(i).samples().pairs.size();
  }

  const Behaviour steady;
  FakeMachine machine;
  std::deque<FakeSuite> suites;
  std::vector<BenchmarkMeasurement> benchmarks;
  StopReason stop = StopReason::finished;
};

}  // namespace

TEST_CASE_METHOD(Schedule, "each benchmark gets pairs until it is decided, and no more") {
  add('a', steady, steady);
  add('b', steady, Behaviour{.seconds_per_call = 0.02});
  add('c', steady, Behaviour{.noise = 0.05});
  add('d', steady, Behaviour{.noise = 0.5});  // No number of pairs could decide it.
  CHECK(run() == StopReason::finished);
  CHECK(std::vector{pairs(0), pairs(1), pairs(2), pairs(3)} ==
        std::vector<std::size_t>{5, 5, 10, 10});
  CHECK(row(0).verdict == Verdict::ok);
  CHECK(row(1).verdict == Verdict::regression);
  CHECK(row(2).verdict == Verdict::ok);
  CHECK(row(3).verdict == Verdict::inconclusive);
}

TEST_CASE_METHOD(Schedule, "pair n has seed n on both sides") {
  add('a', steady, steady);
  run();
  CHECK(suites.front().seeds == std::vector<std::uint64_t>{1, 2, 3, 4, 5});
  CHECK(suites.back().seeds == suites.front().seeds);
}

TEST_CASE_METHOD(Schedule, "benchmarks take turns, in an order that changes") {
  for (const char label : {'a', 'b', 'c'}) {
    add(label, steady, steady);
  }
  run();
  std::erase(machine.set_ups, '.');
  REQUIRE(machine.set_ups.size() == 15);
  std::set<std::string> orders;
  for (std::size_t at = 0; at < machine.set_ups.size(); at += 3) {
    const auto turn = machine.set_ups.substr(at, 3);
    CHECK(std::ranges::is_permutation(turn, std::string("abc")));
    orders.insert(turn);
  }
  CHECK(orders.size() > 1);
}

TEST_CASE_METHOD(Schedule, "no pair starts that would outlast the budget") {
  add('a', steady, steady);
  suites.front().start_seconds = 1;
  CHECK(run(5.5) == StopReason::out_of_budget);
  CHECK(pairs() == 3);
  CHECK(machine.seconds <= 5.5);
  CHECK(row().verdict == Verdict::inconclusive);
  CHECK(row().reason == "the --budget ran out");
}

TEST_CASE_METHOD(Schedule, "a want of free cores is named, though the budget ran out as well") {
  add('a', steady, steady);
  suites.front().start_seconds = 1;
  run(3);
  auto samples = benchmarks.front().samples();
  for (auto& pair : samples.pairs) {
    pair.parallel = pair.threads_overlap = true;
    pair.sides.base.rounds = {{.seconds = 1, .cpu_seconds = 0.5, .delay_seconds = 1.5}};
    pair.sides.head.rounds = {{.seconds = 1, .cpu_seconds = 0.5, .delay_seconds = 0.5}};
  }
  const auto judged = verdict::judge_samples(samples, {}, {}, stop);
  CHECK(judged.cut_off);
  CHECK(judged.reason.value_or("").contains("no free cores"));
  CHECK(judged.reason.value_or("").contains("`threads = 1`"));
}

TEST_CASE_METHOD(Schedule, "an interrupt keeps the pairs that were finished") {
  add('a', steady, steady);
  suites.front().start_seconds = 1;
  machine.interrupt_at = 4.5;
  CHECK(run() == StopReason::interrupted);
  CHECK(row().pair_changes_pct.size() == 2);
  CHECK(row().reason == "the run was interrupted");
}

TEST_CASE_METHOD(Schedule, "a benchmark that fails on head costs the others nothing") {
  add('a', steady, Behaviour{.fails_in = 3});
  add('b', steady, steady);
  CHECK(run() == StopReason::finished);
  CHECK(row(0).verdict == Verdict::failed);
  CHECK(row(0).failed == Sides<bool>{.base = false, .head = true});
  CHECK(row(0).output == "last words");
  CHECK(row(1).verdict == Verdict::ok);
}

TEST_CASE_METHOD(Schedule, "when base fails, head must still show that it works") {
  add('a', Behaviour{.fails_from = 1}, steady);
  add('b', Behaviour{.fails_from = 1}, Behaviour{.fails_from = 2});
  run();
  CHECK(row(0).failed == Sides<bool>{.base = true, .head = false});
  CHECK(row(0).ops.head.has_value());
  CHECK(row(1).failed == Sides<bool>{.base = true, .head = true});
}

TEST_CASE_METHOD(Schedule, "head gets each seed under which base fails") {
  add('a', Behaviour{.fails_with_seed = 3}, Behaviour{.fails_with_seed = 3});
  run();
  CHECK(row().failed == Sides<bool>{.base = true, .head = true});
}

TEST_CASE_METHOD(Schedule, "a base that fails once costs only that pair") {
  add('a', Behaviour{.fails_in = 2}, Behaviour{.seconds_per_call = 0.02});
  run();
  CHECK(row().verdict == Verdict::regression);
  CHECK(benchmarks.front().samples().warnings ==
        std::set<std::string>{"a pair was left out, in which base exited with status 1"});
}

TEST_CASE_METHOD(Schedule, "a budget too small for one turn still decides a loss") {
  for (int i = 0; i < 30; ++i) {
    add('a', steady, Behaviour{.seconds_per_call = 0.03});
  }
  CHECK(run(10) == StopReason::out_of_budget);
  CHECK(std::ranges::count(benchmarks, Phase::over, &BenchmarkMeasurement::phase) == 1);
}

TEST_CASE_METHOD(Schedule, "a row's rates agree with its change") {
  add('a', steady, Behaviour{.seconds_per_call = 0.05, .noise = 0.3});
  run();
  CHECK(100 * ((row().ops.head.value_or(0) / row().ops.base.value_or(0)) - 1) ==
        Catch::Approx(row().change_pct.value_or(0)));
}

TEST_CASE_METHOD(Schedule, "a first call that has grown on head is reported") {
  add('a', Behaviour{.first_call_seconds = 0.5}, Behaviour{.first_call_seconds = 0.6});
  add('b', Behaviour{.first_call_seconds = 0.5}, Behaviour{.first_call_seconds = 2});
  run();
  CHECK_FALSE(verdict::first_call_warning(benchmarks.front().samples()));
  CHECK(verdict::first_call_warning(benchmarks.back().samples()).value_or("").contains("2.00 s"));
}

TEST_CASE_METHOD(Schedule, "a skip leaves the benchmark incomparable") {
  add('a', steady, Behaviour{.skips_in = 1});
  run();
  CHECK(row().verdict == Verdict::incomparable);
  CHECK(row().reason == "skipped on head: no GPU");
  CHECK(row().ops.base.has_value());
}

TEST_CASE_METHOD(Schedule, "a benchmark that its listing skips is never started") {
  FakeSuite suite(machine, 'a');
  auto built = suite.built();
  built.benchmark.stopped = {.reason = "no GPU"};
  benchmarks.emplace_back(suite::BuiltSides{.head = built}, stats::RuleParameters{});
  run();
  CHECK(suite.seeds.empty());
  CHECK(row().reason == "skipped on head: no GPU");
}

TEST_CASE_METHOD(Schedule, "a benchmark that one side has gets the processes that were asked for") {
  add('a', std::nullopt, steady, 3);
  add('b', steady, std::nullopt, 0);
  run();
  CHECK(pairs(0) == 3);
  CHECK(row(0).verdict == Verdict::added);
  CHECK(pairs(1) == 0);
  CHECK(row(1).verdict == Verdict::removed);
}

TEST_CASE_METHOD(Schedule, "work in another unit ends the measuring, and more of it is scaled") {
  const Behaviour frames{.items = 10, .item_unit = "frames"};
  add('a', frames, Behaviour{.items = 20, .item_unit = "samples"});
  add('b', frames, Behaviour{.seconds_per_call = 0.02, .items = 20, .item_unit = "frames"});
  run();
  CHECK(pairs(0) == 1);
  CHECK(row(0).reason == "the work per call changed from 10 frames to 20 samples");
  CHECK(row(1).verdict == Verdict::ok);
  CHECK(row(1).per_item);
}

}  // namespace rlbench::measure

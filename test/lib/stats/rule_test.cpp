#include <rapidcheck.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "lib/stats/estimator.hpp"
#include "lib/stats/rule.hpp"
#include "lib/stats/student.hpp"

namespace rlbench::stats {
namespace {

/// Pairs that alternate above and below the change.
std::vector<double> pairs_around(double change_pct, double spread, std::size_t count) {
  std::vector<double> values(count, from_percent(change_pct));
  for (std::size_t i = 0; i + 1 < count; i += 2) {
    values[i] += spread;
    values[i + 1] -= spread;
  }
  return values;
}

std::optional<model::Verdict> verdict(double change_pct, double spread, std::size_t count,
                                      RuleParameters rule = {}) {
  return judge(pairs_around(change_pct, spread, count), rule).transform([](const Judgement& each) {
    return each.verdict;
  });
}

}  // namespace

TEST_CASE("critical values agree with the printed tables") {
  CHECK(student_critical_value(4, 0.025) == Catch::Approx(2.776).margin(1e-3));
  CHECK(student_critical_value(19, 0.005) == Catch::Approx(2.861).margin(1e-3));
}

TEST_CASE("a clear case is decided at the first look, and never between looks") {
  CHECK(verdict(-10, 0.005, 5) == model::Verdict::regression);
  CHECK(verdict(+10, 0.005, 5) == model::Verdict::improvement);
  CHECK(verdict(-3, 0.005, 5) == model::Verdict::ok);
  CHECK_FALSE(verdict(-10, 0.005, 4));
  CHECK_FALSE(verdict(-10, 0.005, 6));
}

TEST_CASE("passes can make a benchmark ok after any pair from the third on") {
  CHECK_FALSE(verdict(0, 0.005, 2, {.in_passes = true}));
  CHECK(verdict(0, 0.005, 3, {.in_passes = true}) == model::Verdict::ok);
  CHECK_FALSE(verdict(0, 0.005, 3));
  CHECK_FALSE(verdict(-50, 0.005, 3, {.in_passes = true}));
}

TEST_CASE("a loss just past the threshold waits for the last look") {
  CHECK_FALSE(verdict(-5.2, 0.02, 20));
  CHECK(verdict(-5.2, 0.02, 40) == model::Verdict::regression);
}

TEST_CASE("a tight threshold allows more pairs") {
  const RuleParameters tight{.threshold_pct = 1, .benchmarks = 20};
  CHECK_FALSE(verdict(-2, 0.03, 40, tight));
  CHECK_FALSE(verdict(-2, 0.03, 159, tight));
  CHECK(verdict(-2, 0.03, 160, tight) == model::Verdict::regression);
  CHECK(verdict(0, 0.03, 80, tight) == model::Verdict::ok);
  CHECK(verdict(0, 0.2, 40, tight) == model::Verdict::inconclusive);
}

TEST_CASE("a gain that may be past the threshold passes only at the last look") {
  CHECK_FALSE(verdict(+6, 0.14, 20));
  CHECK(verdict(+6, 0.14, 40) == model::Verdict::ok);
}

TEST_CASE("noise is inconclusive rather than ok, and says how many pairs would do") {
  const auto judgement =
      judge(pairs_around(0, 0.3, 40), {}).value_or(Judgement{.verdict = model::Verdict::ok});
  CHECK(judgement.verdict == model::Verdict::inconclusive);
  const auto needed = static_cast<std::size_t>(judgement.pairs_needed.value_or(0));
  CHECK(verdict(0, 0.3, needed) == model::Verdict::ok);
  CHECK(verdict(0, 0.3, needed * 3 / 4) == model::Verdict::inconclusive);
}

TEST_CASE("many benchmarks make a claim harder, but not a pass") {
  CHECK(verdict(-8, 0.015, 5, {.benchmarks = 1}) == model::Verdict::regression);
  CHECK_FALSE(verdict(-8, 0.015, 5, {.benchmarks = 100}));
  CHECK(verdict(-2, 0.015, 5, {.benchmarks = 100}) == model::Verdict::ok);
}

TEST_CASE("a few odd processes neither hide a loss nor make one") {
  const auto with_odd = [](double change_pct, std::size_t count, const std::vector<double>& odd) {
    auto values = pairs_around(change_pct, 0.01, count - odd.size());
    values.append_range(odd);
    return judge(values, {}).transform([](const Judgement& each) { return each.verdict; });
  };
  CHECK(with_odd(-13, 10, {-0.9, 0.6}) == model::Verdict::regression);
  CHECK(with_odd(-13, 10, {0.6}) == model::Verdict::regression);
  CHECK(with_odd(0, 10, {-0.7, 0.7}) == model::Verdict::ok);
  CHECK(with_odd(0, 20, {-0.7}) == model::Verdict::ok);
  // One slow process of head's in ten would be a loss of 7%.
  CHECK_FALSE(with_odd(0, 10, {-0.7}));
  CHECK(with_odd(0, 40, std::vector(13, -0.7)) == model::Verdict::regression);
}

TEST_CASE("a verdict never contradicts its own estimate and interval") {
  CHECK(rc::check([] {
    const double change = *rc::gen::resize(100, rc::gen::inRange(-150, 150)) / 10.0;
    const double spread = *rc::gen::inRange(1, 300) / 1000.0;
    const auto result = judge(pairs_around(change, spread, 40), {}).value_or(Judgement{});
    const auto [low, high] = result.interval_pct.value_or(std::array{1.0, -1.0});
    RC_ASSERT(low < result.change_pct && result.change_pct < high);
    RC_ASSERT(result.verdict != model::Verdict::regression ||
              (result.change_pct < -4.999 && high < -1));
    RC_ASSERT(result.verdict != model::Verdict::improvement ||
              (result.change_pct > 4.999 && low > 1));
    RC_ASSERT(result.verdict != model::Verdict::ok || low > -5);
  }));
}

}  // namespace rlbench::stats

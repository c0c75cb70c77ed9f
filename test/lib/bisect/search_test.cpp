#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <random>
#include <set>

#include "lib/bisect/search.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::bisect {
namespace {

struct History {
  std::size_t last = 32;
  /// Each commit's change against its parent, in percent.
  std::map<std::size_t, double> changes;
  std::set<std::size_t> broken;
  /// What is added to the nth pair of a span.
  std::function<double(Span, std::size_t)> error = [](Span, std::size_t) { return 0.0; };
};

struct Run {
  SearchResult result;
  std::size_t pairs = 0;
  std::size_t builds = 0;
  /// Whether each request was one that the search promises to keep to.
  bool orderly = true;

  [[nodiscard]] bool found(std::size_t commit) const {
    return result.outcome == SearchOutcome::found && result.first.span.newer == commit;
  }
};

Run search(const History& history) {
  Measurements evidence{.last = history.last};
  std::set<std::size_t> built;
  Run run;
  while (run.orderly) {
    const auto move = next(evidence, 5);
    if (const auto* result = std::get_if<SearchResult>(&move)) {
      run.result = *result;
      break;
    }
    const auto span = std::get<Span>(move);
    run.orderly = span.older < span.newer && span.newer <= history.last &&
                  !evidence.skipped.contains(span.older) && !evidence.skipped.contains(span.newer);
    built.insert({span.older, span.newer});
    if (history.broken.contains(span.newer)) {
      evidence.skipped[span.newer] = "broken";
      continue;
    }
    auto& values = evidence.log_ratios[span];
    double value = history.error(span, values.size());
    for (const auto& [commit, change] : history.changes) {
      value += span.older < commit && commit <= span.newer ? stats::from_percent(change) : 0;
    }
    values.push_back(value);
    run.orderly = run.orderly && values.size() <= 40;
    ++run.pairs;
  }
  run.builds = built.size();
  return run;
}

std::function<double(Span, std::size_t)> noise(double deviation, std::size_t seed) {
  return [random = std::mt19937_64(seed), normal = std::normal_distribution(0.0, deviation)](
             Span, std::size_t) mutable { return normal(random); };
}

std::size_t between(std::size_t first, std::size_t last) {
  return *rc::gen::resize(100, rc::gen::inRange(first, last + 1));
}

}  // namespace

TEST_CASE(
    "without noise, one loss is found with the builds of a binary search and two pairs each") {
  const bool holds = rc::check([] {
    const auto last = between(1, 1024);
    const auto culprit = between(1, last);
    const auto run = search({.last = last, .changes = {{culprit, -6}}});
    RC_ASSERT(run.found(culprit));
    RC_ASSERT(!run.result.shared);
    RC_ASSERT(run.builds <= 12U);
    RC_ASSERT(run.pairs <= 10 + (2 * (run.builds - 2)));
  });
  CHECK(holds);
}

TEST_CASE("commits that cannot be measured are stepped over, or named as hiding the loss") {
  const bool holds = rc::check([] {
    History history{.last = between(2, 40)};
    const auto culprit = between(1, history.last);
    history.changes[culprit] = -12;
    for (auto count = between(0, history.last); count > 0; --count) {
      history.broken.insert(between(1, history.last - 1));
    }
    Span expected{.older = culprit - 1, .newer = culprit};
    while (history.broken.contains(expected.older)) {
      --expected.older;
    }
    while (history.broken.contains(expected.newer)) {
      ++expected.newer;
    }
    const auto run = search(history);
    RC_ASSERT(run.orderly);
    RC_ASSERT(run.result.first.span == expected);
    RC_ASSERT(run.result.outcome == (expected.older + 1 == expected.newer ? SearchOutcome::found
                                                                          : SearchOutcome::hidden));
  });
  CHECK(holds);
}

TEST_CASE("a midpoint whose first pairs put it on the wrong side is put right") {
  const bool holds = rc::check([] {
    const auto culprit = between(1, 32);
    const auto liar = 8 * between(1, 3);
    const double lie = stats::from_percent(-12) * (liar < culprit ? 1 : -1);
    const auto run =
        search({.changes = {{culprit, -12}}, .error = [&](Span span, std::size_t pair) {
                  return span == Span{.newer = liar} && pair < 2 ? lie : 0;
                }});
    RC_ASSERT(run.found(culprit));
  });
  CHECK(holds);
}

TEST_CASE("of two losses past the threshold the first is named, whichever is larger") {
  const bool holds = rc::check([] {
    const auto first = between(1, 31);
    const auto loss = [] { return -static_cast<double>(between(6, 40)); };
    const auto run = search({.changes = {{first, loss()}, {between(first + 1, 32), loss()}}});
    RC_ASSERT(run.found(first));
    RC_ASSERT(run.result.shared);
    RC_ASSERT(run.result.more_follows);
  });
  CHECK(holds);
}

TEST_CASE("a loss that comes a little at a time is blamed on no commit") {
  History history;
  for (std::size_t commit = 4; commit <= 32; commit += 4) {
    history.changes[commit] = -1.5;
  }
  for (std::size_t seed = 0; seed < 50; ++seed) {
    history.error = noise(0.01, seed);
    CHECK(search(history).result.outcome == SearchOutcome::spread);
  }
}

TEST_CASE("a commit under the threshold is named when it holds most of the loss") {
  const auto run = search({.changes = {{7, -1.2}, {20, -4.5}}});
  CHECK(run.found(20));
  CHECK(run.result.shared);
  CHECK_FALSE(run.result.more_follows);
}

TEST_CASE("a step that its direct measurement denies is not confirmed") {
  const auto run = search({.changes = {{20, -12}}, .error = [](Span span, std::size_t) {
                             return span.older == 0 ? 0 : -stats::from_percent(-12);
                           }});
  CHECK(run.result.outcome == SearchOutcome::unclear);
}

TEST_CASE("under noise the search is right or says that it cannot tell, and stays quick") {
  struct Case {
    double deviation;
    double loss;
    std::size_t least_right;
    std::size_t most_pairs;
  };
  constexpr std::size_t trials = 320;
  for (const auto& each :
       {Case{.deviation = 0.026, .loss = 12, .least_right = 320, .most_pairs = 32},
        Case{.deviation = 0.026, .loss = 6, .least_right = 315, .most_pairs = 70},
        Case{.deviation = 0.08, .loss = 12, .least_right = 310, .most_pairs = 150}}) {
    std::size_t right = 0;
    std::size_t wrong = 0;
    std::size_t pairs = 0;
    for (std::size_t seed = 0; seed < trials; ++seed) {
      const auto culprit = 1 + (seed % 32);
      const auto run =
          search({.changes = {{culprit, -each.loss}}, .error = noise(each.deviation, seed)});
      right += run.found(culprit) ? 1U : 0U;
      wrong += !run.found(culprit) && run.result.outcome == SearchOutcome::found ? 1U : 0U;
      pairs += run.pairs;
    }
    CAPTURE(each.deviation, each.loss);
    CHECK(right >= each.least_right);
    CHECK(wrong == 0);
    CHECK(pairs / trials <= each.most_pairs);
  }
}

TEST_CASE("the search ends, and keeps to its promises, whatever it is told") {
  const bool holds = rc::check([] {
    History history{.last = between(1, 20),
                    .error = noise(static_cast<double>(between(1, 300)) / 1000, between(0, 9999))};
    for (auto count = between(0, 8); count > 0; --count) {
      history.changes[between(1, history.last)] = static_cast<double>(between(0, 60)) - 40;
    }
    const auto run = search(history);
    RC_ASSERT(run.orderly);
    RC_ASSERT(run.result.outcome != SearchOutcome::found ||
              run.result.first.change.surely_below(0));
  });
  CHECK(holds);
}

TEST_CASE("what is narrowed down so far leaves out a commit that one pair cannot place") {
  const Measurements evidence{
      .last = 32,
      .log_ratios = {
          {{.newer = 32}, std::vector(5, -0.1)}, {{.newer = 16}, {0, 0}}, {{.newer = 24}, {-0.1}}}};
  CHECK(narrowed(evidence) == Span{.older = 16, .newer = 32});
}

}  // namespace rlbench::bisect

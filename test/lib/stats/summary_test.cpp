#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <vector>

#include "lib/error/error.hpp"
#include "lib/stats/summary.hpp"

namespace rlbench::stats {

using Catch::Approx;

TEST_CASE("quartiles, fences and outliers follow pytest-benchmark") {
  struct Case {
    std::vector<double> data;
    double q1, q3, hd15iqr;
    std::size_t stddev_outliers, iqr_outliers;
    double stddev;
  };
  // NOLINTBEGIN(modernize-use-designated-initializers): a table
  const std::vector<Case> cases{
      {{7}, 7, 7, 7, 0, 0, 0},
      {{1, 2, 4}, 1.25, 3.5, 4, 1, 0, 1.5275252316519468},
      {{16, 2, 8, 4, 1}, 1.75, 10, 16, 1, 0, 6.099180272790763},
      {{1, 2, 3, 4, 5, 6, 100}, 2.25, 5.75, 100, 1, 1, 36.51353304239532},
      {{1, 2, 3, 4, 5, 6, 7, 8, 100, 200}, 3, 8, 100, 2, 2, 65.75577710150054}};
  // NOLINTEND(modernize-use-designated-initializers)
  for (const auto& expected : cases) {
    CAPTURE(expected.data);
    const auto stats = summarise(expected.data);
    CHECK(stats.q1 == expected.q1);
    CHECK(stats.q3 == expected.q3);
    CHECK(stats.hd15iqr == expected.hd15iqr);
    CHECK(stats.stddev_outliers == expected.stddev_outliers);
    CHECK(stats.iqr_outliers == expected.iqr_outliers);
    CHECK(stats.stddev == Approx(expected.stddev).epsilon(1e-14));
  }
}

TEST_CASE("ops is rounds over total time, not the mean of the rates") {
  const auto stats = summarise(std::vector{0.5, 1.5});
  CHECK(stats.total == 2);
  CHECK(stats.ops == 1);
  CHECK(stats.median == 1);
}

TEST_CASE("equal rounds have no spread and no outliers") {
  const auto stats = summarise(std::vector(10'000, 0.1));
  CHECK(stats.mean == 0.1);
  CHECK(stats.stddev == 0);
  CHECK(stats.stddev_outliers == 0);
}

TEST_CASE("rounds that are missing, zero or not finite are refused") {
  CHECK_THROWS_AS(summarise({}), Error);
  using Limits = std::numeric_limits<double>;
  for (const double bad : {0.0, -1.0, Limits::quiet_NaN(), Limits::infinity()}) {
    CHECK_THROWS_AS(summarise(std::vector{1.0, bad}), Error);
  }
}

TEST_CASE("statistics keep their order, whatever the order of the rounds") {
  CHECK(rc::check([] {
    auto data = *rc::gen::nonEmpty(rc::gen::container<std::vector<double>>(
        rc::gen::map(rc::gen::inRange(1, 1'000'000), [](int ticks) { return ticks / 1024.0; })));
    const auto s = summarise(data);
    RC_ASSERT(std::ranges::is_sorted(std::vector{s.min, s.q1, s.median, s.q3, s.hd15iqr, s.max}));
    RC_ASSERT(std::ranges::is_sorted(std::vector{s.min, s.mean, s.max}));
    RC_ASSERT(std::ranges::contains(data, s.ld15iqr));
    RC_ASSERT(s.ld15iqr >= s.q1 - (1.5 * s.iqr));
    std::ranges::reverse(data);
    RC_ASSERT(summarise(data).stddev == s.stddev);
  }));
}

}  // namespace rlbench::stats

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "lib/formats/result_file.hpp"

namespace rlbench::formats {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

std::vector<model::Saved> fixture() {
  return read_results(RLBENCH_TEST_DIR "/fixtures/google-benchmark.json").benchmarks;
}

std::vector<model::Saved> with_entries(const std::string& entries) {
  return parse_results(R"({"benchmarks": [)" + entries + "]}", "g.json").benchmarks;
}

std::string stop_of(const model::Saved& saved) {
  const auto stopped = saved.stopped.value_or(model::FailureOrSkip());
  return (stopped.failed ? "failed: " : "skipped: ") + stopped.reason;
}

}  // namespace

TEST_CASE("aggregates, fits and repetitions are no benchmarks of their own") {
  std::vector<std::string> names;
  std::ranges::transform(fixture(), std::back_inserter(names), &model::Saved::fullname);
  CHECK(names == std::vector<std::string>{"BM_sort/8", "BM_copy/real_time", "BM_pool/threads:2",
                                          "BM_solve", "BM_load", "BM_wide"});
}

TEST_CASE("the rate is one over the mean real time, in any unit") {
  const auto benchmarks = fixture();
  CHECK(benchmarks.at(0).ops == Approx(4e6));
  CHECK(benchmarks.at(1).ops == Approx(400));
  CHECK(benchmarks.at(1).timing.rounds == 2);
  CHECK(benchmarks.at(1).timing.max == 0.004);
  CHECK(benchmarks.at(2).ops == Approx(2e5));
  CHECK(benchmarks.at(3).ops == 0.5);
  CHECK(benchmarks.at(3).median_seconds == 1.5);
}

TEST_CASE("items per call come from the rate, on the benchmark's own clock") {
  const auto benchmarks = fixture();
  CHECK(benchmarks.at(0).items == 8);
  CHECK(benchmarks.at(1).items == 64);
  CHECK(benchmarks.at(1).item_unit == "bytes");
  CHECK_FALSE(benchmarks.at(2).items);
}

TEST_CASE("items that are no fixed count are left out") {
  const auto entry = [](const std::string& rate) {
    return R"({"name": "a", "real_time": 1e9, "cpu_time": 1e9, "items_per_second": )" + rate + "}";
  };
  CHECK(with_entries(entry("3") + "," + entry("3")).at(0).items == 3);
  CHECK_FALSE(with_entries(entry("3.5")).at(0).items);
  CHECK_FALSE(with_entries(entry("3") + "," + entry("4") + "," + entry("4")).at(0).items);
}

TEST_CASE("an error and a skip keep their first line, and give no rate") {
  const auto benchmarks = fixture();
  CHECK(stop_of(benchmarks.at(4)) == "failed: reported an error: no input");
  CHECK(std::isnan(benchmarks.at(4).ops));
  CHECK(stop_of(benchmarks.at(5)) == "skipped: no AVX");
  const auto once = with_entries(R"({"name": "a", "real_time": 1},
                                    {"name": "a", "error_occurred": true})");
  CHECK(std::isnan(once.at(0).ops));
}

TEST_CASE("a counter may have the name of a complexity fit") {
  CHECK(with_entries(R"({"name": "a", "real_time": 1, "rms": 0.5, "big_o": 1})").size() == 1);
}

TEST_CASE("a file without run types tells aggregates by their names") {
  const auto benchmarks =
      with_entries(R"({"name": "a", "real_time": 2}, {"name": "a", "real_time": 6},
      {"name": "a_mean", "real_time": 4}, {"name": "a_stddev", "real_time": 3},
      {"name": "running_mean", "real_time": inf})");
  REQUIRE(benchmarks.size() == 2);
  CHECK(benchmarks.at(0).ops == Approx(2.5e8));
  CHECK(benchmarks.at(1).fullname == "running_mean");
}

TEST_CASE("a time that cannot be understood is refused") {
  CHECK_THROWS_WITH(with_entries(R"({"name": "a", "real_time": 1, "time_unit": "min"})"),
                    ContainsSubstring("g.json") && ContainsSubstring("'time_unit' of 'a'"));
  CHECK_THROWS_WITH(with_entries(R"({"name": "a", "real_time": "1,5"})"),
                    ContainsSubstring("no number for 'real_time'"));
  CHECK_THROWS_WITH(with_entries(R"({"real_time": 1})"), ContainsSubstring("has no 'name'"));
}

}  // namespace rlbench::formats

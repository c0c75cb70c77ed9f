#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/formats/result_file.hpp"

namespace rlbench::formats {

TEST_CASE("hyperfine's commands are benchmarks, which fail if a run did") {
  const auto saved = parse_results(
      R"({"results": [{"command": "a", "mean": 0.5, "times": [0.25, 0.75], "exit_codes": [0, 0]},
                      {"command": "b", "mean": 1, "times": [1], "exit_codes": [null]}]})",
      "old.json");
  REQUIRE(saved.benchmarks.size() == 2);
  CHECK(saved.benchmarks[0].ops == Catch::Approx(2));
  CHECK(saved.benchmarks[1].stopped.value_or(model::FailureOrSkip()).failed);
  CHECK_THROWS_WITH(
      parse_results(R"({"results": [{"command": "a", "mean": 1}, {"command": "a", "mean": 1}]})",
                    "old.json"),
      Catch::Matchers::ContainsSubstring("'a' twice"));
}

TEST_CASE("hyperfine 2 has its runs under measurements, and its name apart") {
  const auto saved = parse_results(R"({"schema_version": 2, "results": [
      {"command": "./a", "name": "work", "measurements": [
        {"time_wall_clock": {"value": 0.25, "unit": "second"}, "exit_code": 0},
        {"time_wall_clock": {"value": 0.75, "unit": "second"}, "exit_code": 0}]},
      {"command": "./b", "measurements": [
        {"time_wall_clock": {"value": 1, "unit": "second"}, "exit_code": 1}]}]})",
                                   "old.json");
  REQUIRE(saved.benchmarks.size() == 2);
  CHECK(saved.benchmarks[0].fullname == "work");
  CHECK(saved.benchmarks[0].ops == Catch::Approx(2));
  CHECK(saved.benchmarks[1].stopped.value_or(model::FailureOrSkip()).failed);
}

TEST_CASE("hyperfine's parameters tell results apart, and a run of no time counts") {
  const auto saved = parse_results(R"({"results": [
      {"command": "load", "times": [0, 1], "parameters": {"rows": "10"}},
      {"command": "load", "times": [2], "parameters": {"rows": "100"}},
      {"command": "sleep 3", "times": [3], "parameters": {"delay": "3"}}]})",
                                   "old.json");
  REQUIRE(saved.benchmarks.size() == 3);
  CHECK(saved.benchmarks[0].fullname == "load (rows=10)");
  CHECK(saved.benchmarks[0].ops == Catch::Approx(2));
  CHECK(saved.benchmarks[2].fullname == "sleep 3");
}

}  // namespace rlbench::formats

#include <fmt/format.h>
#include <rapidcheck.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/formats/go_output.hpp"
#include "lib/formats/result_file.hpp"

namespace rlbench::formats {

TEST_CASE("Go's output gives a benchmark for each name, without the machine's thread count") {
  const auto saved = parse_results(
      "goos: linux\rpkg: a/b\r"
      "BenchmarkSum/n=1-8 \t 100\t 200 ns/op\t 5 MB/s\t 0 B/op\r\n"
      "BenchmarkSum/n=1-8 \t 100\t 200 ns/op\r\n"
      "its own printBenchmarkLoud-8 \t 7\t 0.5 ns/op\r\n"
      "--- FAIL: BenchmarkBroken-8\r\n",
      "old.txt");
  REQUIRE(saved.benchmarks.size() == 3);
  CHECK(saved.benchmarks[0].fullname == "a/b::BenchmarkSum/n=1");
  CHECK(saved.benchmarks[0].ops == Catch::Approx(5e6));
  CHECK(saved.benchmarks[1].ops == Catch::Approx(2e9));
  CHECK(saved.benchmarks[2].fullname == "a/b::BenchmarkBroken");
  CHECK(saved.benchmarks[2].stopped.value_or(model::FailureOrSkip()).failed);
}

TEST_CASE("the thread counts of go test -cpu tell benchmarks apart") {
  const auto saved = parse_results("BenchmarkA 1 2 ns/op\nBenchmarkA-4 1 1 ns/op\n", "old.txt");
  REQUIRE(saved.benchmarks.size() == 2);
  CHECK(saved.benchmarks[1].fullname == "BenchmarkA-4");
}

TEST_CASE("any line that Go prints is read back") {
  CHECK(rc::check([](std::uint32_t calls, std::uint32_t picoseconds) {
    const auto name = "Benchmark" + *rc::gen::container<std::string>(rc::gen::inRange('!', '~'));
    const auto result = parse_go_result(fmt::format("{}  \t{:8}\t{:12.3f} ns/op\t 3 allocs/op",
                                                    name, calls, picoseconds / 1e3))
                            .value_or(GoResult());
    RC_ASSERT(result.name == name);
    RC_ASSERT(result.iterations == static_cast<double>(calls));
    RC_ASSERT(std::abs((result.seconds_per_call * 1e12) - picoseconds) < 0.01);
  }));
}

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

}  // namespace rlbench::formats

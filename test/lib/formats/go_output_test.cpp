#include "lib/formats/go_output.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "lib/formats/result_file.hpp"

namespace rlbench::formats {
namespace {

using Lines = std::vector<std::string>;

/// Each run as "package name nanoseconds", with a word in place of a time that it lacks.
Lines outline(std::string_view output) {
  Lines lines;
  for (const auto& run : read_go_output(output)) {
    auto result =
        run.seconds_per_call ? fmt::format("{:.0f}", *run.seconds_per_call * 1e9) : "none";
    if (run.stopped) {
      result = run.stopped->failed ? "failed" : "skipped: " + run.stopped->reason;
    }
    lines.push_back(fmt::format("{} {} {}", run.package, run.plain_name(), result));
  }
  return lines;
}

}  // namespace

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

TEST_CASE("under -v, a name's own number is told from the number of threads") {
  CHECK(outline("pkg: a\nBenchmarkA\nBenchmarkA/n-2\nBenchmarkA/n-2-2\t       1\t5 ns/op\n"
                "BenchmarkA/n\nBenchmarkA/n-2\t       1\t7 ns/op\n"
                "BenchmarkB\n    b_test.go:3: no disk\n--- SKIP: BenchmarkB\n"
                "BenchmarkC\nBenchmarkC-2\t       1\t2.5 ratio\nPASS\n") ==
        Lines{"a BenchmarkA/n-2 5", "a BenchmarkA/n 7", "a BenchmarkB skipped: no disk",
              "a BenchmarkC none"});
}

TEST_CASE("a panic, a failed test and a failed build each fail their package") {
  CHECK(outline("pkg: a\nBenchmarkA \t       1\t5 ns/op\nBenchmarkB \tpanic: broken\n\n"
                "a.BenchmarkB(0x1)\nexit status 2\nFAIL\ta\t0.1s\n"
                "--- FAIL: TestB (0.00s)\nFAIL\nexit status 1\nFAIL\tb\t0.1s\n"
                "FAIL\tc [build failed]\n"
                "pkg: d\nBenchmarkD \t       1\t7 ns/op\nPASS\nok  \td\t0.1s\nFAIL\n") ==
        Lines{"a BenchmarkA 5", "a BenchmarkB failed", "a * failed", "b * failed", "c * failed",
              "d BenchmarkD 7"});
}

TEST_CASE("a failure before the first result is in its own package") {
  CHECK(outline("pkg: a\nBenchmarkA \t       1\t5 ns/op\nPASS\nok  \ta\t0.1s\n"
                "--- FAIL: BenchmarkB\npkg: b\nBenchmarkC \t       1\t7 ns/op\nFAIL\n") ==
        Lines{"a BenchmarkA 5", "b BenchmarkB failed", "b BenchmarkC 7"});
}

TEST_CASE("output that is cut off after a name fails that benchmark") {
  CHECK(outline("pkg: a\nBenchmarkA \t") == Lines{"a BenchmarkA failed"});
}

TEST_CASE("each of Go's figures keeps its name, whatever the benchmarks print") {
  CHECK(rc::check([](bool verbose) {
    const auto prints = [] {
      return *rc::gen::element<std::string>("", "loading... ", "step 3\n", "42\n", "7 12 items\n",
                                            "Benchmarking it\n", "now in BenchmarkOther\n",
                                            "panic: recovered\n", "a\tb\n", "ok\n");
    };
    std::string output = "pkg: a\n";
    Lines expected;
    for (const int nanoseconds : *rc::gen::container<std::vector<int>>(rc::gen::positive<int>())) {
      const auto name =
          "BenchmarkA/" + *rc::gen::container<std::string>(rc::gen::inRange('!', '~'));
      const auto figures = fmt::format("{:8}\t{:10} ns/op\t       3 allocs/op\n",
                                       *rc::gen::positive<int>(), nanoseconds);
      output += prints();
      output += verbose ? fmt::format("{0}\n{1}{0}-4 \t{2}", name, prints(), figures)
                        : fmt::format("{}-4 \t{}{}", name, prints(), figures);
      expected.push_back(fmt::format("a {}{} {}", name, verbose ? "" : "-4", nanoseconds));
    }
    RC_ASSERT(outline(output + "PASS\n") == expected);
  }));
}

}  // namespace rlbench::formats

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <vector>

#include "lib/files/files.hpp"
#include "lib/process/command.hpp"
#include "test/fuzz/mutation.hpp"
#include "test/fuzz/readers.hpp"

namespace rlbench::fuzz {
namespace {

std::string fixture(const std::string& name) {
  return files::read(RLBENCH_TEST_DIR "/fixtures/" + name);
}

/// The same inputs on every run. RLBENCH_FUZZ_INPUTS asks for more.
void fuzz(bool (*read)(const std::string&), std::vector<std::string> corpus) {
  constexpr std::size_t most_kept = 200;
  const auto asked = process::variable("RLBENCH_FUZZ_INPUTS");
  const std::size_t inputs = asked.empty() ? 2000 : std::stoul(asked);
  const auto seeds = corpus.size();
  for (const auto& seed : corpus) {
    REQUIRE(read(seed));
  }
  std::mt19937_64 random(inputs);
  std::size_t accepted = 0;
  for (std::size_t i = 0; i < inputs; ++i) {
    // Half start from an earlier input that was accepted, so that changes pile up.
    const auto input = mutated(corpus[random() % (i % 2 == 0 ? seeds : corpus.size())], random);
    INFO(input);
    bool was_accepted = false;
    REQUIRE_NOTHROW(was_accepted = read(input));
    if (was_accepted && ++accepted <= most_kept) {
      corpus.push_back(input);
    } else if (was_accepted && input.size() < 16384) {
      corpus[seeds + (random() % most_kept)] = input;
    }
  }
  CHECK(accepted > inputs / 20);
  CHECK(accepted < inputs);
}

}  // namespace

TEST_CASE("damaged pytest-benchmark results are refused, or read as another parser reads them") {
  fuzz(read_results, {fixture("formats/results-0.1.json")});
}

TEST_CASE("damaged results of Go and of hyperfine are refused, or can be judged") {
  fuzz(
      read_results,
      {"pkg: a\nBenchmarkA/b-2\t10\t1.5 ns/op\t3 B/op\nBenchmarkC-2\t1\t9 ns/op\n--- FAIL: "
       "BenchmarkD-2\n",
       R"({"results": [{"command": "a", "mean": 0.5, "times": [0.4, 0.6], "exit_codes": [0, 0]}]})",
       R"({"results": [{"command": "a", "name": "b", "parameters": {"n": "1"}, "measurements":
           [{"time_wall_clock": {"value": 0.5, "unit": "second"}, "exit_code": 0}]}]})"});
}

TEST_CASE("damaged output of Go gives only names that it holds") {
  fuzz(read_go_output,
       {"pkg: a\nBenchmarkA\nBenchmarkA/b\nhiBenchmarkA/b-2 \t      10\t1.5 ns/op\n"
        "    a_test.go:1: no\n--- SKIP: BenchmarkC\nPASS\nok  \ta\t1s\n",
        "BenchmarkA-2 \tlog\n       1\t9 ns/op\nBenchmarkB-2 \tpanic: no\nFAIL\ta\t1s\n"
        "FAIL\tb [build failed]\n"});
}

TEST_CASE("damaged output of a command gives figures that can be used, or their problems") {
  fuzz(read_figures, {"parse took 1,230.5 ms\nload took 2 s\n", "\rtook 2.1it/s\rtook 3it/s\n"});
}

TEST_CASE("damaged Google Benchmark results are refused, or can be judged") {
  fuzz(read_results, {fixture("google-benchmark.json")});
}

TEST_CASE("a damaged history is refused, or carries on") {
  fuzz(read_history, {fixture("formats/history-data.js")});
}

TEST_CASE("a damaged comparison is refused, or can be reported") {
  fuzz(read_comparison, {fixture("formats/comparison-schema-1.json")});
}

TEST_CASE("a damaged reply is a fault, or can be used") {
  fuzz(read_reply, {R"({"type":"hello","protocol":1,"capabilities":["cuda"]})",
                    R"({"type":"benchmarks","unfit":"no card","benchmarks":[{"fullname":"a::b[1]",
                        "name":"b","group":"a","param":"1","tags":["slow"]}]})",
                    R"({"type":"ready","items":100,"item_unit":"frames","single_call":true})",
                    R"({"type":"result","seconds":1.5e-3,"cpu_seconds":0.001,"delay_seconds":0,
                        "slept":false,"digest":"ab","peak_device_bytes":4096})",
                    R"({"type":"finished","digest":"ab","conditions":{"timestep":0.002},
                        "trajectory":{"fields":["qpos"],"hashes":[1,2]}})",
                    R"({"type":"skipped","reason":"no renderer"})"});
}

}  // namespace rlbench::fuzz

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>
#include <ranges>

#include "lib/report/markdown.hpp"
#include "lib/report/messages.hpp"
#include "lib/report/quantities.hpp"
#include "lib/report/terminal.hpp"
#include "test/lib/report/example.hpp"

namespace rlbench::report {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

std::vector<std::string> lines_of(const std::string& text) {
  return std::views::split(text, '\n') | std::ranges::to<std::vector<std::string>>();
}

}  // namespace

TEST_CASE("a report of hundreds shows the changed rows first, and what all names share once") {
  model::Comparison comparison;
  for (int index = 0; index < 300; ++index) {
    comparison.rows.push_back({.fullname = "bench/test_a.py::test_" + std::to_string(index),
                               .verdict = model::Verdict::ok,
                               .change_pct = 0,
                               .threshold_pct = 5});
  }
  comparison.rows[100].verdict = model::Verdict::improvement;
  comparison.rows[200].verdict = model::Verdict::regression;
  for (auto& row : std::span(comparison.rows).last(3)) {
    row.verdict = model::Verdict::inconclusive;
    row.reason = "the budget ran out";
  }
  const auto text = terminal(comparison, {});
  CHECK(lines_of(text).size() < 25);
  CHECK(text.find("\ntest_200 ") < text.find("\ntest_100 "));
  CHECK_THAT(text,
             ContainsSubstring("\n295 more ok") && ContainsSubstring("\ntest_297 and 2 more\n"));
  CHECK_THAT(text, ContainsSubstring("Every name starts with bench/test_a.py::\n"));
  CHECK(text.find("bench/") == text.rfind("bench/"));
  CHECK_THAT(markdown(comparison), ContainsSubstring("starts with `bench/test_a.py::`.") &&
                                       ContainsSubstring("| `test_5` |"));
}

TEST_CASE("the terminal report has the table, the notes and then the verdict") {
  CHECK(terminal(example(), {}) == R"(base: main (1a2b3c4)
head: work tree
Calls per second on cpu; a negative change is slower. Threshold 5%, peak memory 10%.

benchmark                         base     head  change        interval  pairs  memory       throughput  verdict
----------------------------  --------  -------  ------  --------------  -----  ------  ---------------  ------------
envs::test_simple             1.264k/s  758.4/s  +20.0%  [+18.5, +21.5]      5   +4.0%  151.7k frames/s  improvement, leak, results changed (accepted)
collectors::test_transformed   126.4/s  113.9/s   -9.9%   [-11.8, -8.0]      5   +0.0%                   regression
collectors::test_sync          50.00/s  49.00/s   -2.0%    [-7.0, +3.0]      5                           inconclusive
collectors::test_async                                                                                   failed

envs::test_simple
  memory leak: head grows by 1.000 MiB per round, base by 0 B
  its results changed under equal seeds
  compared per item, since a call went from 100 to 200 frames
  renamed from envs::test_plain
  the regression is accepted, so it does not fail the gate
collectors::test_sync
  the budget ran out
  about 60 pairs in all would decide it
  its threshold is 2.5%
collectors::test_async
  failed on head: killed by SIGSEGV
  | step 1
  | step 2

Shard 1 of 2, with 4 of the 5 benchmarks.
Warning: the threshold pattern 'replay' matches nothing

Failed: 1 regression, 1 accepted regression, 1 failed, 1 inconclusive, 1 improvement; results changed in 1
)");
}

TEST_CASE("a narrow terminal loses columns, never the change, the verdict or part of a name") {
  auto comparison = example();
  comparison.rows = {comparison.rows.at(1), comparison.rows.at(2)};
  CHECK(lines_of(terminal(comparison, {.width = 100})).at(4).contains("pairs  memory"));
  const auto narrow = lines_of(terminal(comparison, {.width = 60}));
  CHECK(narrow.at(6) == "collectors::test_transformed   -9.9%  regression");

  comparison.rows[0].fullname = std::string(90, 'x');
  const auto lines = lines_of(terminal(comparison, {.width = 100}));
  CHECK(lines.at(6) == comparison.rows[0].fullname);
  CHECK(lines.at(7).find("regression") == lines.at(4).find("verdict"));
  CHECK(lines.at(8).size() <= 100);
}

TEST_CASE("colour appears only when the style has it") {
  CHECK_THAT(terminal(example(), {.colour = true}),
             ContainsSubstring("\x1b[1;31mregression\x1b[0m"));
  CHECK_FALSE(style_for(-1).colour);
}

TEST_CASE("users' text cannot drive the terminal or the workflow") {
  for (const auto* text :
       {"::error::x", " ::error::x", "x\n::error::x\r::y", "##[error]", "\x1b]0;"}) {
    for (const auto& line : lines_of(terminal(example_saying(text), {}))) {
      CAPTURE(line);
      CHECK_FALSE(
          line.substr(std::min(line.find_first_not_of(' '), line.size())).starts_with("::"));
      CHECK_FALSE(line.contains("##["));
      CHECK(line.find_first_of("\x1b\r") == std::string::npos);
    }
  }
}

TEST_CASE("the headline says passed only when something was decided") {
  auto comparison = example();
  comparison.fail_on.never = true;
  CHECK_THAT(headline(comparison).text, StartsWith("Passed, as --fail-on allows: 1 regression"));
  comparison.rows = {comparison.rows.at(2)};
  CHECK(headline(comparison).text == "Passed, as --fail-on allows: 1 inconclusive");
  comparison.fail_on = {};
  comparison.shard_count = 1;
  CHECK(headline(comparison).text == "Nothing decided: 1 inconclusive");
  comparison.rows[0].verdict = model::Verdict::ok;
  CHECK(headline(comparison).text == "Passed: 1 ok");
  comparison.interrupted = true;
  CHECK(headline(comparison).text == "Interrupted: 1 ok");
}

TEST_CASE("more memory fails a benchmark whose speed is ok") {
  auto comparison = example();
  comparison.rows = {
      {.fullname = "a",
       .verdict = model::Verdict::ok,
       .memory = model::MemoryRow{.verdict = model::Verdict::regression,
                                  .peak_bytes = {.base = 1 << 27, .head = 1 << 28}}}};
  CHECK_THAT(terminal(comparison, {}), ContainsSubstring("+100.0%  ok, more memory") &&
                                           ContainsSubstring("from 128.0 MiB to 256.0 MiB") &&
                                           ContainsSubstring("Failed: 1 memory regression\n"));
}

TEST_CASE("one side's table gives time, spread, throughput and memory") {
  const std::vector<model::Measured> benchmarks{{.fullname = "envs::a",
                                                 .data = {0.001, 0.002, 0.003},
                                                 .items = 100,
                                                 .item_unit = "frames",
                                                 .peak_rss_bytes = 1 << 20}};
  CHECK(lines_of(terminal(benchmarks, {})).at(2) ==
        "envs::a    2.000 ms  50.0%  2.000 ms  500.0/s  50.00k frames/s       3  1.000 MiB");
}

TEST_CASE("figures change unit before they need a fifth digit") {
  CHECK(rate_text(999.94) == "999.9/s");
  CHECK(rate_text(999.96) == "1.00k/s");
  CHECK(rate_text(0.0125) == "0.0125/s");
  CHECK(time_text(2.5e-7) == "250.0 ns");
  CHECK(time_text(4000) == "4000 s");
  CHECK(change_text(12345.6) == "+12346%");
  CHECK(change_text(std::numeric_limits<double>::quiet_NaN()) == "-");
}

TEST_CASE("of many rows, those that both sides skip share a note and take no line of the table") {
  model::Comparison comparison;
  for (int i = 0; i < 30; ++i) {
    comparison.rows.push_back({.fullname = std::to_string(i),
                               .verdict = model::Verdict::incomparable,
                               .reason = "no package"});
  }
  CHECK(terminal(comparison, {})
            .contains(
                "30 skipped; report.html lists every benchmark.\n\n0 and 29 more\n  no package"));
  comparison.fail_on.incomparable = true;
  CHECK_FALSE(terminal(comparison, {}).contains("30 skipped"));
}

}  // namespace rlbench::report

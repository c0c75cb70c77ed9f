#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>
#include <nlohmann/json.hpp>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/comparison_json.hpp"
#include "lib/formats/output_folder.hpp"
#include "lib/model/pass_fail.hpp"
#include "test/lib/report/example.hpp"

namespace rlbench::formats {
namespace {

using Catch::Matchers::ContainsSubstring;
using model::Verdict;
using nlohmann::json;

model::Comparison read_written(const std::string& text) {
  const files::TemporaryDirectory folder;
  files::write_atomically(folder.path() / "comparison.json", text);
  return read_comparison(folder.path() / "comparison.json");
}

bool any_flag() { return *rc::gen::arbitrary<bool>(); }
double any_number() { return *rc::gen::arbitrary<int>() / 7.0; }
std::string any_text() { return *rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127)); }

template <typename Value>
std::optional<Value> maybe(Value value) {
  return any_flag() ? std::optional(std::move(value)) : std::nullopt;
}

model::Row any_row() {
  return {
      .name = any_text(),
      .fullname = any_text(),
      .renamed_from = maybe(any_text()),
      .verdict = Verdict{*rc::gen::inRange<std::uint8_t>(0, 8)},
      .reached_because = maybe(any_text()),
      .changes = {{.file = any_text(), .line = *rc::gen::arbitrary<int>(), .name = any_text()}},
      .ops = {.base = maybe(any_number()), .head = maybe(any_number())},
      .head_timing = {.max = maybe(any_number()), .rounds = maybe(any_number())},
      .change_pct = maybe(any_number()),
      .interval_pct = maybe(std::array{any_number(), any_number()}),
      .pair_changes_pct = std::vector(*rc::gen::inRange<std::size_t>(0, 4), any_number()),
      .pairs_needed = maybe(*rc::gen::arbitrary<int>()),
      .threshold_pct = any_number(),
      .items = {.base = maybe(any_number()), .head = maybe(any_number())},
      .item_unit = maybe(any_text()),
      .per_item = any_flag(),
      .memory =
          maybe(model::MemoryRow{.peak_bytes = {.base = *rc::gen::arbitrary<std::int64_t>()},
                                 .growth_bytes = {.head = *rc::gen::arbitrary<std::int64_t>()},
                                 .leak = any_flag()}),
      .results_changed = maybe(any_flag()),
      .first_difference =
          maybe(model::FirstDifference{.step = *rc::gen::arbitrary<int>(), .field = any_text()}),
      .unrepeatable = {.base = any_flag(), .head = any_flag()},
      .conditions = {{.name = any_text(), .value = {.base = any_number(), .head = any_number()}}},
      .accepted = any_flag(),
      .failed = {.base = any_flag(), .head = any_flag()},
      .reason = maybe(any_text()),
      .output = maybe(any_text())};
}

}  // namespace

TEST_CASE("every field of schema 1 is still read and written") {
  const auto written = json::parse(comparison_json(report::example())).flatten();
  const auto promised = json::parse(files::read(report::example_file)).flatten();
  for (const auto& [pointer, value] : promised.items()) {
    CAPTURE(pointer);
    CHECK(written.at(pointer).dump() == value.dump());
  }
}

TEST_CASE("a row from before there was reach counts as reached, and a newer one keeps its own") {
  CHECK(report::example().rows.front().reached);
  const auto newer =
      read_comparison(RLBENCH_TEST_DIR "/fixtures/formats/comparison-schema-1-reach.json");
  CHECK(newer.rows.at(0).changes ==
        std::vector<model::ChangedCode>{{.file = "calc.py", .line = 3, .name = "a"}});
  CHECK_FALSE(newer.rows.at(1).reached);
  CHECK(newer.not_run.value_or(std::vector<model::ChangedCode>()).size() == 1);
}

TEST_CASE("a changed result keeps its place, and still fails the gate that it was judged by") {
  const auto saved =
      read_comparison(RLBENCH_TEST_DIR "/fixtures/formats/comparison-schema-1-results.json");
  CHECK(saved.rows.at(0).first_difference.value_or(model::FirstDifference()).field ==
        "observation");
  CHECK(saved.fail_on.changed);
}

TEST_CASE("any comparison survives being written and read") {
  CHECK(rc::check([] {
    const model::Comparison comparison{
        .label = {.base = any_text(), .head = any_text()},
        .sha = {.base = maybe(any_text()), .head = maybe(any_text())},
        .device = any_text(),
        .paired = any_flag(),
        .interrupted = any_flag(),
        .threshold_pct = any_number(),
        .memory_threshold_pct = any_number(),
        .fail_on = {.regression = any_flag(),
                    .inconclusive = any_flag(),
                    .removed = any_flag(),
                    .never = any_flag()},
        .shard_index = *rc::gen::arbitrary<int>(),
        .rows = {any_row(), any_row()},
        .loosened = {{.setting = any_text(),
                      .fullname = maybe(any_text()),
                      .pattern = maybe(any_text()),
                      .value = {.base = any_number(), .head = any_number()}}},
        .not_run = maybe(std::vector{model::ChangedCode{.file = any_text()}}),
        .excluded = {any_text()},
        .arguments = {any_text()}};
    const auto text = comparison_json(comparison);
    const auto copy = read_written(text);
    RC_ASSERT(comparison_json(copy) == text);
    RC_ASSERT(passed(copy) == passed(comparison));
  }));
}

TEST_CASE("invalid bytes and unbounded figures leave comparison.json readable") {
  auto comparison = report::example_saying("\xff");
  comparison.rows[0].change_pct = std::numeric_limits<double>::quiet_NaN();
  comparison.rows[0].interval_pct = {0, std::numeric_limits<double>::infinity()};
  const auto row = read_written(comparison_json(comparison)).rows.at(0);
  CHECK(row.output == "\uFFFD");
  CHECK_FALSE(row.change_pct);
  CHECK_FALSE(row.interval_pct);
}

TEST_CASE("each choice of --fail-on is kept under its own name") {
  const auto read_with = [](const std::string& name) {
    return read_written(R"({"schema": 1, "threshold_pct": 5, "benchmarks": [], "fail_on": [")" +
                        name + "\"]}");
  };
  CHECK(read_with("regression").fail_on.regression);
  CHECK(read_with("inconclusive").fail_on.inconclusive);
  CHECK(read_with("removed").fail_on.removed);
  CHECK(read_with("never").fail_on.never);
  CHECK(json::parse(comparison_json(read_with("never"))).at("fail_on").dump() == R"(["never"])");
}

TEST_CASE("unknown fields are ignored, and a failure that names no side fails the gate") {
  CHECK_FALSE(passed(read_written(R"({"schema": 1, "threshold_pct": 5, "later": 1,
      "benchmarks": [{"fullname": "a", "verdict": "failed", "later": 1}]})")));
}

TEST_CASE("a bad comparison's error names the file and the field") {
  const std::string start = R"({"schema": 1, "threshold_pct": 5, "benchmarks": )";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[]", "'schema' is missing"},
      {R"({"schema": 2})", "has schema 2"},
      {R"({"schema": 4294967297})", "'schema' is not a whole number"},
      {start + "3}", "no list of 'benchmarks'"},
      {start + R"([{"fullname": "a", "verdict": "fine"}]})",
       "benchmark 1: 'fine' is not a verdict"},
      {start + R"([{"fullname": "a", "verdict": "ok", "interval_pct": [1]}]})", "'interval_pct'"}};
  for (const auto& [text, cause] : cases) {
    CHECK_THROWS_WITH(read_written(text),
                      ContainsSubstring("comparison.json") && ContainsSubstring(cause));
  }
}

TEST_CASE("an output folder gets every file and nothing else") {
  const files::TemporaryDirectory parent;
  const auto folder = parent.path() / "new" / "out";
  write_folder(folder, report::example(), {}, {.base = "b", .head = "h"}, "### Failed");
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 5);
  CHECK(files::read(folder / "baseline.json") == "b");
  CHECK(files::read(folder / "contender.json") == "h");
  CHECK(files::read(folder / "report.md") == "### Failed");
  CHECK(json::parse(files::read(folder / "metadata.json")).at("head_sha").is_null());
  CHECK(read_comparison(folder / "comparison.json").rows.size() == report::example().rows.size());
}

TEST_CASE("a folder that could not be finished keeps no earlier verdicts") {
  const files::TemporaryDirectory folder;
  files::write_atomically(folder.path() / "comparison.json", "old");
  files::make_directories(folder.path() / "report.md");
  CHECK_THROWS_AS(write_folder(folder.path(), report::example(), {}, {}, ""), Error);
  CHECK_FALSE(std::filesystem::exists(folder.path() / "comparison.json"));
}

}  // namespace rlbench::formats

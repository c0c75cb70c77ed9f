#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/formats/result_file.hpp"

namespace rlbench::formats {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

model::SavedFile read_text(const std::string& text) {
  const files::TemporaryDirectory folder;
  files::write_atomically(folder.path() / "saved.json", text);
  return read_results(folder.path() / "saved.json");
}

std::string file_with(const std::string& fields) {
  return R"({"benchmarks": [{"fullname": "a::b", )" + fields + "}]}";
}

model::Measured measured() {
  return {.group = "envs",
          .name = "test_a[4]",
          .fullname = "envs::test_a[4]",
          .param = "4",
          .data = {0.4, 0.1, 0.1},
          .iterations = 3,
          .items = 100,
          .item_unit = "frames",
          .peak_rss_bytes = 4096};
}

}  // namespace

TEST_CASE("what is written is read back") {
  const auto file = read_text(pytest_json({.id = "abc"}, {.measured = {measured()}}));
  CHECK(file.commit_id == "abc");
  REQUIRE(file.benchmarks.size() == 1);
  const auto& saved = file.benchmarks.front();
  CHECK(saved.name == "test_a[4]");
  CHECK(saved.fullname == "envs::test_a[4]");
  CHECK(saved.ops == Approx(5));
  CHECK(saved.median_seconds == 0.1);
  CHECK(saved.items == 100);
  CHECK(saved.item_unit == "frames");
  CHECK(saved.device == "cpu");
  CHECK(saved.peak_rss_bytes == 4096);
}

TEST_CASE("a written file keeps every round in run order, and invents no Python") {
  const auto file = nlohmann::json::parse(pytest_json({}, {.measured = {measured()}}));
  const auto& benchmark = file.at("benchmarks").at(0);
  CHECK(benchmark.at("stats").at("data").get<std::vector<double>>() == measured().data);
  CHECK(benchmark.at("stats").at("iterations") == 3);
  CHECK(benchmark.at("stats").at("outliers") == "1;0");
  CHECK(benchmark.at("params").dump() == R"({"param":"4"})");
  CHECK(file.at("machine_info").at("system") == "Linux");
  CHECK(file.at("machine_info").at("python_build").dump() == R"(["",""])");
}

TEST_CASE("invalid UTF-8 and numbers that are not finite never reach a file") {
  auto benchmark = measured();
  benchmark.fullname = "bad\xff";
  benchmark.items = std::numeric_limits<double>::infinity();
  const auto file = nlohmann::json::parse(pytest_json({}, {.measured = {benchmark}}));
  CHECK(file.at("benchmarks").at(0).at("fullname") == "bad\uFFFD");
  CHECK(file.at("benchmarks").at(0).at("extra_info").at("items").is_null());

  benchmark = measured();
  benchmark.data.push_back(0);
  CHECK_THROWS_WITH(pytest_json({}, {.measured = {benchmark}}),
                    ContainsSubstring("envs::test_a[4]"));
}

TEST_CASE("a results file of release 0.1 still opens") {
  const auto file = read_results(RLBENCH_TEST_DIR "/fixtures/formats/results-0.1.json");
  REQUIRE(file.benchmarks.size() == 1);
  CHECK(file.processor == "Example CPU");
  CHECK(file.benchmarks[0].fullname == "envs::test_a[4]");
  CHECK(file.benchmarks[0].ops == Approx(5));
  CHECK(file.benchmarks[0].items == 100);
  CHECK(file.benchmarks[0].peak_rss_bytes == 4096);
}

TEST_CASE("a file without ops gives one over the mean") {
  CHECK(read_text(file_with(R"("stats": {"mean": 0.25})")).benchmarks.at(0).ops == 4);
}

TEST_CASE("what only Python writes is read, and strings are left alone") {
  const auto file = read_text(
      file_with(R"("name": "\"NaN\\ \udc80 \ud83d\ude00", "params": [NaN,-Infinity, Infinity, 1)" +
                std::string(400, '0') + R"(], "stats": {"ops": NaN, "median": 1e-3})"));
  CHECK(file.benchmarks.at(0).name == "\"NaN\\ \uFFFD \U0001F600");
  CHECK(std::isnan(file.benchmarks.at(0).ops));
  CHECK(file.benchmarks.at(0).median_seconds == 1e-3);
  CHECK(nlohmann::json::accept(file.json));
}

TEST_CASE("a suite's own extra_info is not mistaken for rlbench's") {
  const auto file = read_text(file_with(
      R"("extra_info": {"items": [1], "device": 0, "peak_rss_bytes": 1e300}, "stats": {"ops": 1})"));
  CHECK_FALSE(file.benchmarks.at(0).items);
  CHECK_FALSE(file.benchmarks.at(0).device);
  CHECK_FALSE(file.benchmarks.at(0).peak_rss_bytes);
}

TEST_CASE("byte-order marks, wide encodings and CRLF change nothing") {
  const auto latin1 = file_with("\r\n\"name\": \"caf\xe9\", \"stats\": {\"ops\": 2}\r\n");
  const auto widened = [&](const std::string& mark, std::size_t before, std::size_t after) {
    auto bytes = mark;
    for (const char character : latin1) {
      bytes.append(before, '\0').append(1, character).append(after, '\0');
    }
    return bytes;
  };
  for (const auto& bytes :
       {"\xEF\xBB\xBF" + file_with(R"("name": "café", "stats": {"ops": 2})"),
        widened("\xFF\xFE", 0, 1), widened("\xFE\xFF", 1, 0), widened("", 0, 1), widened("", 1, 0),
        widened("\xFF\xFE\0\0"s, 0, 3), widened("\0\0\xFE\xFF"s, 3, 0)}) {
    CHECK(read_text(bytes).benchmarks.at(0).name == "café");
  }
}

TEST_CASE("a bad file's error names it and the cause") {
  const auto entry = R"({"fullname": "a", "stats": {"ops": 1}})"s;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {" \r\n", "is empty"},
      {"{\n\n  oops", "line 3"},
      {"[1e999x]", "not valid JSON"},
      {"\x1F\x8B\x08", "compressed"},
      {"{} {}", "not valid JSON"},
      {"{\"a\": 1}\0x"s, "zero bytes"},
      {"[1, 2]", "no list of 'benchmarks'"},
      {R"({"benchmarks": [3]})", "benchmark 1 has no 'fullname'"},
      {file_with(R"("stats": [])"), "has no 'stats'"},
      {file_with(R"("stats": {"ops": "1,5"})"), "'stats.ops' of 'a::b' is not a number"},
      {file_with("\"name\": \"caf\xe9\""), "UTF-8"},
      {std::string(1'000'000, '['), "nested"},
      {R"({"benchmarks": [)" + entry + "," + entry + "]}", "holds 'a' twice"}};
  for (const auto& [text, cause] : cases) {
    CHECK_THROWS_WITH(read_text(text), ContainsSubstring("saved.json") && ContainsSubstring(cause));
  }
}

TEST_CASE("a file cut off anywhere is called cut off") {
  const auto whole = file_with(
      R"("name": "\ud83d\ude00\\", "x": [null, NaN, -Infinity, "é"], "stats": {"ops": 1.5e3})");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    CHECK_THROWS_WITH(read_text(whole.substr(0, size)), ContainsSubstring("cut off"));
  }
}

TEST_CASE("nesting and the number of benchmarks are refused only past their limits (large)") {
  const auto nested = [](std::size_t depth) {
    return file_with(R"("stats": {"ops": 1}, "params": )" + std::string(depth - 3, '[') +
                     std::string(depth - 3, ']'));
  };
  CHECK(read_text(nested(200)).benchmarks.size() == 1);
  CHECK_THROWS_WITH(read_text(nested(201)), ContainsSubstring("nested more than 200 deep"));

  std::string many = R"({"benchmarks": [{"name": "a", "real_time": 1})";
  for (int i = 1; i < 1'000'000; ++i) {
    many += R"(,{"name":"a","rms":0})";
  }
  CHECK(parse_results(many + "]}", "many.json").benchmarks.size() == 1);
  CHECK_THROWS_WITH(parse_results(many + ",{}]}", "many.json"), ContainsSubstring("over 1000000"));
}

TEST_CASE("only the root's own list holds benchmarks") {
  const auto file =
      read_text(R"({"machine_info": {"benchmarks": [1]}, "other": [{"benchmarks": [2]}],
      "bench\u006darks": [{"fullname": "a\tb", "params": {"benchmarks": [3]}, "stats": {"ops": 1}}],
      "commit_info": {"id": "abc"}})");
  REQUIRE(file.benchmarks.size() == 1);
  CHECK(file.benchmarks[0].fullname == "a\tb");
  CHECK(file.commit_id == "abc");
}

TEST_CASE("a huge file, a folder and a missing file are refused") {
  const files::TemporaryDirectory folder;
  const auto file = folder.path() / "huge.json";
  CHECK_THROWS_WITH(read_results(file), ContainsSubstring("huge.json"));
  CHECK_THROWS_AS(read_results(folder.path()), Error);
  files::write_atomically(file, "");
  std::filesystem::resize_file(file, 2'000'000'000);
  CHECK_THROWS_WITH(read_results(file), ContainsSubstring("too large"));
}

TEST_CASE("a file says which benchmarks it lacks, and why") {
  const auto file = read_results(RLBENCH_TEST_DIR "/fixtures/formats/results-0.1-unmeasured.json");
  CHECK(file.benchmarks.size() == 1);
  REQUIRE(file.unmeasured.size() == 2);
  const auto crash = file.unmeasured.front().stopped.value_or(model::FailureOrSkip());
  CHECK(crash.reason == "was killed by SIGSEGV");
  CHECK(crash.failed);
  CHECK_FALSE(file.unmeasured.back().stopped.value_or(crash).failed);
}

}  // namespace rlbench::formats

#include <rapidcheck.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <set>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/history/alert.hpp"
#include "lib/history/data.hpp"

namespace rlbench::history {
namespace {

std::string fixture() { return files::read(RLBENCH_TEST_DIR "/fixtures/formats/history-data.js"); }

CommitResults entry_with(double ops, std::optional<double> items = {}) {
  return {.suite = "CPU Benchmark Results",
          .commit = {.id = "3"},
          .benchmarks = {{.fullname = "envs::test_simple", .ops = ops, .items = items}}};
}

}  // namespace

TEST_CASE("a series has one run for each commit, in whatever order they are added") {
  CHECK(rc::check([] {
    std::optional<std::string> text;
    std::set<int> seen;
    auto entry = entry_with(1);
    entry.suite = *rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
    entry.commit.message = *rc::gen::arbitrary<std::string>();
    for (const int commit : *rc::gen::container<std::vector<int>>(8, rc::gen::inRange(0, 5))) {
      entry.commit.id = std::to_string(commit);
      const auto addition = add(text, "data.js", entry);
      const bool is_new = seen.insert(commit).second;
      RC_ASSERT(addition.replaced != is_new);
      RC_ASSERT(addition.runs == seen.size());
      RC_ASSERT(addition.previous_commit != entry.commit.id);
      text = addition.text;
    }
  }));
}

TEST_CASE("a commit whose job is overtaken goes before the later one, and is not blamed for it") {
  auto earlier = entry_with(126.4);
  earlier.commit = {.id = "earlier", .time = "2026-01-01T13:00:00+02:00"};
  auto later = entry_with(400);
  later.commit = {.id = "later", .time = "2026-01-01T12:00:00Z"};
  const auto second = add(add(fixture(), "data.js", later).text, "data.js", earlier);
  CHECK(alerts(second, 200).empty());
  CHECK(add(second.text, "data.js", entry_with(126.4)).previous_commit == "later");
}

TEST_CASE("a history that is cut off anywhere is refused") {
  const auto whole = fixture();
  for (std::size_t size = 0; size <= whole.rfind('}'); size += 7) {
    CHECK_THROWS_AS(add(whole.substr(0, size), "data.js", entry_with(1)), Error);
  }
}

TEST_CASE("a history that an editor or a formatter saved reads the same") {
  const auto expected = add(fixture(), "data.js", entry_with(1)).text;
  CHECK(add("\xEF\xBB\xBF\r\n" + fixture() + ";\r\n", "data.js", entry_with(1)).text == expected);
}

TEST_CASE("twice the work in each call is no alert, and half the speed per item is") {
  CHECK(alerts(add(fixture(), "data.js", entry_with(63.2, 2000)), 105).empty());
  CHECK(alerts(add(fixture(), "data.js", entry_with(126.4, 500)), 195).size() == 1);
}

TEST_CASE("items of another kind are not scaled into an alert") {
  const auto history = files::read(RLBENCH_TEST_DIR "/fixtures/formats/history-data-units.js");
  auto entry = entry_with(100, 10);
  entry.benchmarks.front().item_unit = "frames";
  CHECK(alerts(add(history, "data.js", entry), 200).size() == 1);
  entry.benchmarks.front().item_unit = "batches";
  const auto addition = add(history, "data.js", entry);
  CHECK(addition.steps.empty());
  CHECK(addition.uncompared.size() == 1);
  CHECK(addition.text.contains(R"("item_unit":"batches")"));
}

TEST_CASE(
    "a second file for a commit joins its entry, and is held to each benchmark's last value") {
  auto other = entry_with(1);
  other.benchmarks.front().fullname = "other";
  auto later = entry_with(10);
  later.commit.id = "5";
  auto text = add(add({}, "data.js", entry_with(100)).text, "data.js", other).text;
  other.commit.id = "4";
  const auto steps = add(add(text, "data.js", other).text, "data.js", later).steps;
  REQUIRE(steps.size() == 1);
  CHECK(steps.front().ratio == 10);
  CHECK(steps.front().previous_commit == "3");
}

TEST_CASE("results of uncommitted edits give way to a commit's, and never replace them") {
  auto edits = entry_with(1);
  edits.dirty = true;
  const auto clean = add(add({}, "data.js", edits).text, "data.js", entry_with(100)).text;
  CHECK_FALSE(clean.contains("dirty"));
  CHECK_THROWS_AS(add(clean, "data.js", edits), Error);
}

TEST_CASE("a series that another tool began alerts in any unit of time or rate") {
  const auto added_to = [](const std::string& suffix, double value, const std::string& unit) {
    return add(R"(window.BENCHMARK_DATA = {"entries": {"CPU Benchmark Results": [)"
               R"({"commit": {"id": "1"}, "benches": [{"name": "envs::test_simple)" +
                   suffix + R"(", "value": )" + std::to_string(value) + R"(, "unit": ")" + unit +
                   R"("}]}]}})",
               "data.js", entry_with(250));
  };
  for (const auto& [value, unit] : {std::pair{1e6, "ns/op"},
                                    {1.0, "ms"},
                                    {1e3, "ops/sec"},
                                    {1.0, "ops/ms"},
                                    {1e3, "µs/iter"}}) {
    CHECK(added_to("", value, unit).steps.at(0).ratio == Catch::Approx(4));
  }
  CHECK(added_to("_mean", 1, "ms").steps.size() == 1);
  CHECK(added_to("", 1, "B/op").uncompared.at(0).contains("B/op"));
}

TEST_CASE("a history that would outgrow GitHub's limit is refused with the way out (large)") {
  auto entry = entry_with(1);
  entry.commit.message.assign(std::size_t{100} << 20U, 'x');
  CHECK_THROWS_WITH(add({}, "data.js", entry), Catch::Matchers::ContainsSubstring("100 MiB"));
}

TEST_CASE("an alert on thousands of benchmarks fits in a comment") {
  Addition addition;
  for (int i = 0; i < 5000; ++i) {
    addition.steps.push_back({.fullname = std::string(400, '|'), .ratio = 3.0 + i});
  }
  const auto text = alert_markdown(entry_with(1), addition, 200, {});
  CHECK(text.size() < 60000);
  CHECK(text.contains("5.002e+05%"));
}

}  // namespace rlbench::history

#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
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
  CHECK(addition.text.contains(R"("item_unit": "batches")"));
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

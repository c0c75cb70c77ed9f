#include "lib/model/pass_fail.hpp"

#include <catch2/catch_test_macros.hpp>
#include <vector>

namespace rlbench::model {
namespace {

Row row_with(Verdict verdict, std::optional<double> change_pct = {}) {
  return {.verdict = verdict, .ops = {.head = 1}, .change_pct = change_pct, .threshold_pct = 5};
}

bool passes_with(std::vector<Row> rows, FailOn fail_on = {}) {
  return succeeded({.fail_on = fail_on, .rows = std::move(rows)});
}

}  // namespace

TEST_CASE("a pass needs a verdict on something that both sides have") {
  const auto noisy = row_with(Verdict::inconclusive, -1);
  CHECK(passes_with({row_with(Verdict::ok, 0), noisy}));
  CHECK_FALSE(passes_with({noisy}));
  CHECK_FALSE(passes_with({noisy, row_with(Verdict::added)}));
  CHECK_FALSE(passes_with({row_with(Verdict::incomparable), row_with(Verdict::added)}));
  CHECK_FALSE(passes_with({row_with(Verdict::removed), row_with(Verdict::added)}));
  CHECK(passes_with({noisy}, {.never = true}));
}

TEST_CASE("a base with no suite yet passes, as does one that head repairs") {
  auto repaired = row_with(Verdict::failed);
  repaired.failed.base = true;
  CHECK(passes_with({row_with(Verdict::added)}));
  CHECK(passes_with({repaired, row_with(Verdict::added)}));
}

TEST_CASE("one ok row does not carry a row that was left unjudged, unless that is waived") {
  auto skipped_by_head = row_with(Verdict::incomparable);
  skipped_by_head.ops = {.base = 1};
  auto more_memory = row_with(Verdict::ok, 0);
  more_memory.looks_worse = true;
  auto lacks_command = row_with(Verdict::failed);
  lacks_command.failed.base = lacks_command.base_unexcused = true;
  const auto ok = row_with(Verdict::ok, 0);
  for (auto row :
       {row_with(Verdict::inconclusive, -6), skipped_by_head, more_memory, lacks_command}) {
    CAPTURE(name_of(row.verdict));
    CHECK_FALSE(fails_gate(row, {}));
    CHECK_FALSE(passes_with({ok, row}));
    CHECK(passes_with({ok, row}, {.never = true}));
    row.accepted = true;
    CHECK(passes_with({row}));
  }
}

TEST_CASE("a row that base cannot run, or that looks no worse, keeps no run from passing") {
  CHECK(passes_with({row_with(Verdict::ok, 0), row_with(Verdict::incomparable),
                     row_with(Verdict::inconclusive, -4)}));
}

TEST_CASE("failing on incomparable rows leaves inconclusive rows alone") {
  const FailOn fail_on{.incomparable = true};
  CHECK(fails_gate(row_with(Verdict::incomparable), fail_on));
  CHECK_FALSE(fails_gate(row_with(Verdict::inconclusive), fail_on));
  CHECK(fails_gate(row_with(Verdict::incomparable), {.inconclusive = true}));
}

}  // namespace rlbench::model

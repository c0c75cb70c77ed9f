#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/report/markdown.hpp"
#include "lib/report/terminal.hpp"

namespace rlbench::report {
namespace {

using Catch::Matchers::ContainsSubstring;

model::Comparison with_unreached(int count) {
  model::Comparison comparison{.sha = {.base = "aa", .head = "bb"}};
  for (int i = 0; i < count; ++i) {
    comparison.rows.push_back(
        {.fullname = "row" + std::to_string(i), .verdict = model::Verdict::ok, .reached = false});
  }
  return comparison;
}

}  // namespace

TEST_CASE("a run that reaches nothing passes, says so, and counts its rows in one line") {
  const auto text = terminal(with_unreached(30), {});
  CHECK_THAT(text, ContainsSubstring("\n30 not reached; report.html lists"));
  CHECK_THAT(text, ContainsSubstring("The change reaches no benchmark"));
  CHECK_THAT(text, ContainsSubstring("Passed: 30 not reached\n"));
  CHECK_THAT(text, !ContainsSubstring("row7"));
}

TEST_CASE("regressions share a note that links the changed code, whatever it is called") {
  auto comparison = with_unreached(1);
  for (const char* name : {"a", "b"}) {
    comparison.rows.push_back({.fullname = name,
                               .verdict = model::Verdict::regression,
                               .changes = {{.file = "my (env).py", .line = 7, .name = "Walk.step"},
                                           {.file = "../../x/y", .line = 1, .name = "@team"}}});
  }
  const auto text = markdown(comparison, {.repository_page = "https://example.invalid/o/r"});
  CHECK_THAT(
      text, ContainsSubstring("- `a`, `b`: it uses this changed code: [`Walk.step (my (env).py:7)`]"
                              "(https://example.invalid/o/r/blob/bb/my%20%28env%29.py#L7), "
                              "`@team (../../x/y:1)`\n"));
  CHECK_THAT(text, !ContainsSubstring("reaches no benchmark"));
}

TEST_CASE("of the changed functions that no benchmark runs, a few are named and the rest folded") {
  auto comparison = with_unreached(1);
  auto& functions = comparison.not_run.emplace();
  for (int line = 1; line <= 7; ++line) {
    functions.push_back({.file = "a.py", .line = line, .name = "f"});
  }
  CHECK_THAT(markdown(comparison),
             ContainsSubstring("`f (a.py:5)` and 2 more.\n\n<details><summary>The others</summary>"
                               "\n\n- `f (a.py:6)`\n- `f (a.py:7)`\n"));
  CHECK_THAT(terminal(comparison, {}),
             ContainsSubstring("No benchmark runs these 7 changed functions"));
}

}  // namespace rlbench::report

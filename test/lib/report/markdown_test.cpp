#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/report/markdown.hpp"
#include "lib/report/markdown_text.hpp"
#include "lib/text/printable.hpp"
#include "test/lib/report/example.hpp"

namespace rlbench::report {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

TEST_CASE("Markdown starts with the verdict and puts the worst rows first") {
  const auto text = markdown(example());
  CHECK_THAT(text, StartsWith("### Failed: 1 regression"));
  CHECK_THAT(text, ContainsSubstring(R"(
| name | verdict | max | mean | ops | base ops | change | memory | throughput |
| :-- | :-- | --: | --: | --: | --: | --: | --: | --: |
| `collectors::test_async` | **failed** |  |  |  |  |  |  |  |
| `collectors::test_transformed` | **regression** |  | 8.780 ms | 113.9/s | 126.4/s | -9.9% [-11.8, -8.0] | 125.1 MiB (+0.0%) |  |
| `envs::test_simple` | improvement, leak, results changed (accepted) |  | 1.319 ms | 758.4/s | 1.264k/s | +20.0% [+18.5, +21.5] | 130.0 MiB (+4.0%) | 151.7k frames/s |)"));
  CHECK_THAT(text, ContainsSubstring(
                       "- `collectors::test_sync`: the budget ran out; about 60 pairs in all"));
  CHECK_THAT(text, ContainsSubstring("```text\nstep 1\nstep 2\n```\n"));
}

TEST_CASE(
    "improvements come before inconclusive rows, the rest is folded, and the command is last") {
  using model::Verdict;
  const auto text = markdown(model::Comparison{
      .rows = {{.fullname = "same", .verdict = Verdict::ok},
               {.fullname = "unsure", .verdict = Verdict::inconclusive},
               {.fullname = "gone", .verdict = Verdict::removed},
               {.fullname = "faster", .verdict = Verdict::improvement, .change_pct = 10},
               {.fullname = "fastest", .verdict = Verdict::improvement, .change_pct = 50},
               {.fullname = "slower", .verdict = Verdict::regression}},
      .loosened = {{.setting = "memory_floor_mib", .value = {.base = 2, .head = 64}}},
      .arguments = {"a", "b", "-k", "it's"}});
  std::size_t at = 0;
  for (const char* part :
       {"loosens `memory_floor_mib` from 2 to 64 · removes `gone`\n", "| `slower`", "| `fastest`",
        "| `faster`", "| `unsure`", "<details><summary>2 more benchmarks", "| `gone`", "| `same`",
        "</details>"}) {
    CAPTURE(text, part);
    at = text.find(part, at);
    REQUIRE(at != std::string::npos);
  }
  CHECK(text.ends_with("```sh\nrlbench compare a b -k 'it'\\''s'\n```\n"));
}

TEST_CASE("the title and the columns can be chosen, and short names that collide are written out") {
  const model::Comparison comparison{
      .rows = {{.name = "x", .fullname = "a::x", .head_timing = {.median = 0.002, .rounds = 200}},
               {.name = "x", .fullname = "b::x"},
               {.name = "y", .fullname = "b::y"}}};
  CHECK_THAT(
      markdown(comparison,
               {.title = "Nightly", .columns = {"name", "median", "rounds", "verdict"}}),
      StartsWith(
          R"(### Nightly · Nothing decided: 3 inconclusive · leaves undecided `a::x`, `b::x`, `b::y`

| name | median | rounds | verdict |
| :-- | --: | --: | :-- |
| `a::x` | 2.000 ms | 200 | inconclusive |
| `b::x` |  |  | inconclusive |
| `y` |  |  | inconclusive |
)"));
}

TEST_CASE("a row without pairs has an empty cell for them") {
  const model::Comparison comparison{
      .rows = {{.fullname = "none"}, {.fullname = "two", .pair_changes_pct = {1, 2}}}};
  CHECK_THAT(markdown(comparison, {.columns = {"pairs"}}),
             ContainsSubstring("| `none` | inconclusive |  |\n| `two` | inconclusive | 2 |\n"));
}

TEST_CASE("a text is shortened between characters") {
  CHECK(text::shortened("aéé", 4) == "aé…");
  CHECK(text::shortened("aéé", 5) == "aéé");
}

TEST_CASE("a code span holds whatever it is given") {
  CHECK(code_span("`a``") == "``` `a`` ```");
  CHECK(code_span("a\n# b") == "`a\\n# b`");
  CHECK(code_span("") == "`   `");
  CHECK(code_span(std::string(100, '`')).starts_with("`\\x60\\x60"));
  CHECK(code_cell("a|b") == "`a\\|b`");
  CHECK(code_block("```\n::x") == "````text\n```\n\\::x\n````\n");
}

TEST_CASE("prose leaves plain words and quotes all that could be markup") {
  CHECK(prose("it fell 2.5% (twice), head's fault.") == "it fell 2.5% (twice), head's fault.");
  CHECK(prose("@a #1 GH-2 :x: <b> *c* [d](e) www.f.test, &lt") ==
        "`@a` `#1` `GH-2` `:x`: `<b>` `*c*` `[d](e)` `www.f.test`, `&lt`");
}

TEST_CASE("users' text reaches Markdown only as code") {
  const auto text = markdown(example_saying("<b>@x"));
  for (auto at = text.find("<b>"); at != std::string::npos; at = text.find("<b>", at + 1)) {
    const auto before = text.substr(0, at);
    CHECK((before.ends_with('`') || before.ends_with("```text\n") || before.contains("```sh\n")));
  }
  CHECK_THAT(text, ContainsSubstring("Warning: `<b>@x`"));
}

}  // namespace rlbench::report

#include "lib/report/markdown.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/report/markdown_text.hpp"
#include "test/lib/report/example.hpp"

namespace rlbench::report {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

TEST_CASE("Markdown starts with the verdict and puts the worst rows first") {
  const auto text = markdown(example());
  CHECK_THAT(text, StartsWith("### Failed: 1 regression"));
  CHECK_THAT(text, ContainsSubstring(R"(
| benchmark | verdict | base | head | change | interval | pairs | memory |
| :-- | :-- | --: | --: | --: | --: | --: | --: |
| `collectors::test_async` | **failed** |  |  |  |  |  |  |
| `collectors::test_transformed` | **regression** | 126.4/s | 113.9/s | -9.9% | [-11.8, -8.0] | 5 | +0.0% |
| `collectors::test_sync` | inconclusive |)"));
  CHECK_THAT(text, ContainsSubstring("- `collectors::test_sync`: about 60 pairs in all"));
  CHECK_THAT(text, ContainsSubstring("```text\nstep 1\nstep 2\n```\n"));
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
    CHECK((before.ends_with('`') || before.ends_with("```text\n")));
  }
  CHECK_THAT(text, ContainsSubstring("Warning: `<b>@x`"));
}

}  // namespace rlbench::report

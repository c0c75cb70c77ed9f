#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "lib/files/files.hpp"
#include "lib/github/job.hpp"
#include "lib/github/pull_request.hpp"
#include "lib/github/retry.hpp"
#include "test/lib/report/example.hpp"

namespace rlbench::github {

TEST_CASE("GitHub's own word on how long to wait comes before any back-off") {
  const auto delay = [](const Response& response) { return retry_delay(response, 2, 1000); };
  CHECK(delay({.status = 403, .headers = {{"retry-after", "7"}}}) == 7);
  CHECK(delay({.status = 403,
               .headers = {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "1030"}}}) == 31);
  CHECK(delay({.status = 429}) == 240);
  CHECK(delay({.status = 429, .headers = {{"retry-after", "nan"}}}) == 240);
  CHECK(delay({.status = 403, .body = "You have exceeded a secondary rate limit"}) == 240);
  CHECK(delay({.status = 502}) == 2);
  CHECK(delay({.status = 0}) == 2);
  CHECK_FALSE(delay(
      {.status = 403, .headers = {{"x-ratelimit-remaining", "9"}, {"x-ratelimit-reset", "1030"}}}));
  CHECK_FALSE(delay({.status = 422}));
  CHECK_FALSE(delay({.status = 200, .headers = {{"retry-after", "7"}}}));
}

TEST_CASE("the next page is the link that says so") {
  CHECK(next_page(R"(<a?p=1>; rel="prev", <b?p=3,x>; rel="next", <c>; rel="last")") == "b?p=3,x");
  CHECK(next_page(R"(<a>; rel="prev")").empty());
  CHECK(next_page(R"(rel="next")").empty());
  CHECK(next_page("").empty());
}

TEST_CASE("a comment of format 1 is still recognised") {
  const Marker marker{.key = key_for("Nightly"),
                      .head = "1a2b3c4d1a2b3c4d1a2b3c4d1a2b3c4d1a2b3c4d",
                      .run = 12345678901};
  CHECK(marker_in(files::read(RLBENCH_TEST_DIR "/fixtures/formats/comment-1.md")) == marker);
}

TEST_CASE("only the last line of a comment is its marker") {
  CHECK(rc::check([](const std::string& text, const std::string& title, std::uint64_t run) {
    const Marker marker{.key = key_for(title), .run = run};
    const auto quoted = marker_text({.key = "other"}) + text;
    RC_ASSERT(marker_in(quoted + marker_text(marker) + "\r\n") == marker);
    RC_ASSERT(!marker_in(marker_text(marker) + "\nmore" + text));
  }));
}

TEST_CASE("a comment fits, whatever a folder holds") {
  for (const char letter : {'x', '`', '|', '\x01', '\'', '\n'}) {
    const std::string huge(70000, letter);
    auto comparison = report::example_saying(huge);
    comparison.arguments = {huge};
    for (int i = 0; i < 5; ++i) {
      comparison.loosened.push_back({.setting = std::to_string(i) + huge});
    }
    for (const std::size_t count : {1U, 2U}) {
      const std::vector runs(count, model::Run{.name = huge, .comparison = comparison});
      const auto comment = report_comment(runs, {.title = huge}, {}, "job");
      CHECK(comment.body.size() <= max_comment_bytes);
      CHECK(comment.body.contains("**failed**"));
      CHECK(marker_in(comment.body) == comment.marker);
    }
  }
  const std::vector crowd(2000, model::Run{.comparison = report::example()});
  CHECK(report_comment(crowd, {}, {}, "").body.size() <= max_comment_bytes);
}

TEST_CASE("a step gets at most ten errors, the worst first") {
  model::Comparison comparison;
  for (int i = 0; i < 30; ++i) {
    comparison.rows.push_back({.fullname = std::to_string(i),
                               .verdict = model::Verdict::regression,
                               .change_pct = -10 - i,
                               .threshold_pct = 5});
  }
  const auto lines = annotations(comparison);
  CHECK(std::ranges::count(lines, '\n') == 10);
  CHECK(lines.starts_with("::error title=rlbench::29: regression; -39.0%25\n"));
  CHECK(lines.ends_with("::21 more are in the summary\n"));
}

}  // namespace rlbench::github
